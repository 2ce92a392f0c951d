import { REQUESTER, userOf } from '../config/agent-names.ts';
import type { Rulebook } from '../config/rulebook.ts';

/**
 * The person whose key makes a call, or who started its task from chat. Both are proved by a platform, so an
 * owner that an agent merely names is never one. A stored call has it in `terms.requester`.
 */
export const requesterOf = (
  agent: string,
  task?: { requester?: string | null | undefined },
): string | undefined => userOf(agent) ?? task?.requester ?? undefined;

/** These people and groups with the requester named. If there is none, the others remain, or else the agent's owner. */
export function withRequester(
  rulebook: Rulebook,
  agent: string,
  requester: string | undefined,
  names: string[],
): string[] {
  if (!names.includes(REQUESTER)) return names;
  const named = [...new Set(names.flatMap((name) => (name === REQUESTER ? (requester ?? []) : name)))];
  const owner = rulebook.agent(agent)?.owner;
  return named.length > 0 || owner === undefined ? named : [owner];
}

import { hashKey } from '../config/secrets.ts';
import type { AgentState, Caller } from '../rules/facts.ts';
import { admit } from '../rules/facts.ts';
import { Problem } from '../wire/problems.ts';
import { currentAgent } from './commit/facts.ts';
import type { Core } from './core/core.ts';

export function digestOfBearer(header: string | undefined): string {
  const key = /^bearer +(\S.*)$/i.exec(header ?? '')?.[1];
  if (key === undefined) throw new Problem('unauthorized', 'Send the header Authorization: Bearer KEY.');
  return hashKey(key);
}

/** The agent whose key this is. Each operation checks it again, against the config and holds of that moment. */
export function agentOf(core: Core, header: string | undefined): Caller {
  const key = digestOfBearer(header);
  const agent = core.rulebook.agentWithKey(key);
  if (agent === undefined) throw new Problem('unauthorized', 'No agent has this key.');
  return { agent, key };
}

/** The caller's state now. Refuses a key that has been changed or revoked. */
export async function admitted(core: Core, caller: Caller): Promise<AgentState> {
  const { agentState } = await currentAgent(core, caller.agent);
  admit(agentState, caller);
  return agentState;
}

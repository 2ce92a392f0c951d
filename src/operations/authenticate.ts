import { hashKey } from '../config/secrets.ts';
import type { AgentState, Caller } from '../rules/facts.ts';
import { admit, keyEnded } from '../rules/facts.ts';
import { looksPersonal, readKey } from '../rules/keys/key.ts';
import { Problem } from '../wire/problems.ts';
import { currentAgent } from './commit/facts.ts';
import type { Core } from './core/core.ts';

function bearerOf(header: string | undefined): string {
  const key = /^bearer +(\S.*)$/i.exec(header ?? '')?.[1];
  if (key === undefined) throw new Problem('unauthorized', 'Send the header Authorization: Bearer KEY.');
  return key;
}

export const digestOfBearer = (header: string | undefined): string => hashKey(bearerOf(header));

/** The agent whose key this is. Each operation checks it again, against the config and holds of that moment. */
export function agentOf(core: Core, header: string | undefined): Caller {
  const bearer = bearerOf(header);
  const key = hashKey(bearer);
  return { agent: core.rulebook.agentWithKey(key) ?? personalAgentOf(core, bearer, key), key };
}

function personalAgentOf({ setup, cache, secrets }: Core, bearer: string, digest: string): string {
  const claims = readKey(setup.signingKey, bearer);
  if (!claims) {
    const advice = looksPersonal(bearer) ? ' To connect again, run: signoff login AGENT' : '';
    throw new Problem('unauthorized', `No agent has this key.${advice}`);
  }
  // A key that has ended uses none of its person's share.
  const known = cache.agents.get(claims.agent)?.agentState;
  if (known && known.epoch > claims.epoch && !known.keys?.includes(digest)) throw keyEnded(claims.agent);
  secrets.add(bearer);
  return claims.agent;
}

/** The caller's state now. Refuses a key that has been changed or revoked. */
export async function admitted(core: Core, caller: Caller): Promise<AgentState> {
  const { agentState } = await currentAgent(core, caller.agent);
  admit(agentState, caller);
  return agentState;
}

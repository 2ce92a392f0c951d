import type { Rulebook } from '../../config/rulebook.ts';
import { matchesAny, matchesPattern } from '../../policy/patterns.ts';
import type { Hold } from '../../rules/holds.ts';
import type { Owned } from '../../rules/rights.ts';
import { allHolds } from '../../store/agent-state.ts';
import type { Db } from '../../store/database/index.ts';
import type { Core } from '../core/core.ts';

/** What `/credential-revoke` acts on: a credential, or an agent's key. */
export interface Revocable {
  kind: 'credential' | 'agent';
  name: string;
}

export const revocablesOf = ({ config }: Rulebook): Revocable[] => [
  ...Object.keys(config.credentials).map((name) => ({ kind: 'credential' as const, name })),
  ...Object.keys(config.agents).map((name) => ({ kind: 'agent' as const, name })),
];

/** A credential belongs to its owner, and to the agents that may call a tool that uses it. */
export function ownersOf(rulebook: Rulebook, { kind, name }: Revocable): Owned {
  if (kind === 'agent') return { agents: [name] };
  const tools = rulebook.tools.all().filter(({ credential }) => credential === name);
  const agents = rulebook.agentNames().filter((agent) => {
    const allowed = rulebook.agent(agent)?.allowed_tools ?? [];
    return tools.some(
      (tool) => matchesAny(allowed, tool.name) || allowed.some((one) => matchesPattern(tool.name, one)),
    );
  });
  return { agents, owner: rulebook.config.credentials[name]?.owner };
}

export const revocationIn = async (db: Db, { kind, name }: Revocable): Promise<Hold | undefined> =>
  (await allHolds(db)).find((hold) => hold.kind === 'revoke' && hold.scope === kind && hold.target === name);

/** Read from the database each time, so that a revocation binds every replica at once. */
export const revocationOf = ({ store }: Core, credential: string): Promise<Hold | undefined> =>
  revocationIn(store.db, { kind: 'credential', name: credential });

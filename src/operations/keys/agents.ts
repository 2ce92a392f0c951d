import { personalAgentsOf } from '../../store/keys.ts';
import type { Core } from '../core/core.ts';

/** These agents, and the agents that their users have of their own. */
export async function withPersonalAgents(
  { rulebook, store }: Core,
  names: readonly string[],
  db = store.db,
): Promise<string[]> {
  const entries = names.filter((name) => rulebook.agent(name)?.users);
  return entries.length === 0
    ? [...names]
    : [...new Set([...names, ...(await personalAgentsOf(db, entries))])];
}

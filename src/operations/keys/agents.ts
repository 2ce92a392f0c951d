import { agentsWithOpenWork, personalAgentsOf } from '../../store/keys.ts';
import type { Core } from '../core/core.ts';

/** These agents, and the agents that their users have of their own. */
export const withPersonalAgents = (core: Core, names: readonly string[]): Promise<string[]> =>
  withUsers(core, names, (entries) => personalAgentsOf(core.store.db, entries));

/** The same with only those of the users' that have an open call or task, which are few of thousands. */
export const withBusyPersonalAgents = (
  core: Core,
  names: readonly string[],
  db = core.store.db,
): Promise<string[]> => withUsers(core, names, (entries) => agentsWithOpenWork(db, entries));

async function withUsers(
  { rulebook }: Core,
  names: readonly string[],
  find: (entries: string[]) => Promise<string[]>,
): Promise<string[]> {
  const entries = names.filter((name) => rulebook.agent(name)?.users);
  return [...new Set([...names, ...(entries.length > 0 ? await find(entries) : [])])];
}

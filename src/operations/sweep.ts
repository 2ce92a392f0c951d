import { lapse } from '../rules/calls/lapse.ts';
import { dropLapsed } from '../store/agent-state.ts';
import { dueCalls, findCalls } from '../store/calls.ts';
import { endSilentTransactions } from '../store/fence.ts';
import { dueTasks } from '../store/tasks.ts';
import { changeCall, changeCalls } from './calls/change.ts';
import type { Core } from './core/core.ts';
import { advanceTask } from './tasks/change.ts';

const AT_A_TIME = 32;

/** Works through what is due until none is left. Replicas may overlap: versions let only one of them write. */
async function sweep<Due>(
  due: () => Promise<Due[]>,
  handle: (items: Due[]) => Promise<unknown>[],
): Promise<void> {
  for (;;) {
    const items = await due();
    const outcomes = await Promise.allSettled(handle(items));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    if (items.length < AT_A_TIME) return;
  }
}

export const sweepCalls = (core: Core): Promise<void> =>
  sweep(
    () => dueCalls(core.store.db, core.store.now(), AT_A_TIME),
    (calls) => {
      const running = calls.filter(({ state }) => state === 'running');
      const agents = [...new Set(running.map(({ agent }) => agent))];
      return [
        ...calls.filter(({ state }) => state !== 'running').map((call) => changeCall(core, call, lapse)),
        // An agent that dies leaves many running calls, so they share a transaction.
        ...agents.map((agent) => {
          const own = running.filter((call) => call.agent === agent);
          return changeCalls(core, agent, (db) => findCalls(db, own), lapse);
        }),
      ];
    },
  );

export const sweepTasks = (core: Core): Promise<void> =>
  sweep(
    () => dueTasks(core.store.db, core.store.now(), AT_A_TIME),
    (tasks) => tasks.map(({ ref }) => advanceTask(core, ref)),
  );

export const sweepLapsed = (core: Core): Promise<void> => dropLapsed(core.store.db);

/** On a connection that is not itself waiting for such a lock. The embedded database has no other replica. */
export async function sweepLocks({ store: { database } }: Core): Promise<void> {
  if (database.kind === 'postgres') await endSilentTransactions(database.reserved.db);
}

import { lapse } from '../rules/calls/lapse.ts';
import { dueCalls } from '../store/calls.ts';
import { dropLapsed } from '../store/standing.ts';
import { dueTasks } from '../store/tasks.ts';
import type { Core } from './core/core.ts';
import { stepOn } from './core/step.ts';
import { advanceTask } from './tasks/situation.ts';

const AT_A_TIME = 32;

/** Works through what is due until none is left. Replicas may overlap: versions let only one of them write. */
async function sweep<Due>(due: () => Promise<Due[]>, handle: (item: Due) => Promise<unknown>): Promise<void> {
  for (;;) {
    const items = await due();
    const outcomes = await Promise.allSettled(items.map(handle));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    if (items.length < AT_A_TIME) return;
  }
}

export const sweepCalls = (core: Core): Promise<void> =>
  sweep(
    () => dueCalls(core.store.db, core.store.now(), AT_A_TIME),
    (call) => stepOn(core, call, lapse),
  );

export const sweepTasks = (core: Core): Promise<void> =>
  sweep(
    () => dueTasks(core.store.db, core.store.now(), AT_A_TIME),
    ({ ref }) => advanceTask(core, ref),
  );

export const sweepLapsed = (core: Core): Promise<void> => dropLapsed(core.store.db);

import { callRoutes } from '../../api/calls.ts';
import { operatorRoutes } from '../../api/operator.ts';
import { taskRoutes } from '../../api/tasks.ts';
import { POLL_SECONDS, wakeAnswered } from '../../operations/calls/read.ts';
import { recheckCalls } from '../../operations/calls/recheck.ts';
import { warnTwins } from '../../operations/calls/warn.ts';
import { followCutoffs } from '../../operations/controls/follow-cutoff.ts';
import { followHold } from '../../operations/controls/follow-hold.ts';
import { forPeople } from '../../operations/core/core.ts';
import { sweepCalls, sweepLapsed, sweepTasks } from '../../operations/sweep.ts';
import { advanceTask } from '../../operations/tasks/change.ts';
import type { PartMaker } from '../part.ts';

/** Calls and tasks. */
export const calls: PartMaker = (context) => {
  const { core } = context;
  return {
    routes: [...callRoutes, ...taskRoutes, ...operatorRoutes({ ...context, core: forPeople(core) })],
    jobs: {
      recheck: async (job) => void (await recheckCalls(core, job)),
      warn: async ({ subject }) => void (await warnTwins(core, subject)),
      cutoff: ({ subject }) => followCutoffs(core, subject),
      hold: async ({ subject }) => void (await followHold(core, subject)),
      advance: async ({ subject }) => void (await advanceTask(core, subject)),
    },
    sweeps: [
      { name: 'calls', everySeconds: 1, run: () => sweepCalls(core) },
      { name: 'tasks', everySeconds: 1, run: () => sweepTasks(core) },
      { name: 'waiters', everySeconds: POLL_SECONDS, run: () => wakeAnswered(core) },
      { name: 'lapsed', everySeconds: 600, run: () => sweepLapsed(core) },
    ],
  };
};

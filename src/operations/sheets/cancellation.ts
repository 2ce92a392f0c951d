import type { Home } from '../../audience/audience.ts';
import { hasEnded } from '../../rules/tasks/task.ts';
import { inCancelNotice, taskGroups, tasksInGroups } from '../../store/task-groups.ts';
import type { Core } from '../core/core.ts';
import { homeOfTask, sheetsOfTasks, type TaskSheet } from './task.ts';

const MOST_SHOWN = 4;

/** The tasks of one person that others cancelled within a minute. */
export interface CancellationSheet {
  /** In groups that are alike, each with the ref of its oldest. */
  all: { ref: string; count: number; by: string; ended: boolean; home: Home }[];
  /** A few of them, those that have yet to end first. */
  first: TaskSheet[];
}

export async function cancellationSheet(
  core: Core,
  owner: string,
  notice: number,
): Promise<CancellationSheet> {
  const { db } = core.store;
  const set = inCancelNotice(owner, notice);
  const groups = await taskGroups(db, set);
  const some = (ended: boolean) =>
    tasksInGroups(
      db,
      set,
      groups.filter(({ oldest }) => hasEnded(oldest) === ended),
      MOST_SHOWN,
    );
  const tasks = [...(await some(false)), ...(await some(true))];
  return {
    all: groups.map(({ oldest: task, count }) => ({
      count,
      ref: task.ref,
      by: task.execution.cancelledBy ?? '',
      ended: hasEnded(task),
      home: homeOfTask(core.rulebook, task),
    })),
    first: await sheetsOfTasks(core, tasks.slice(0, MOST_SHOWN)),
  };
}

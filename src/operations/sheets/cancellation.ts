import type { Home } from '../../audience/audience.ts';
import { hasEnded } from '../../rules/tasks/task.ts';
import { tasksInCancelNotice } from '../../store/overview.ts';
import type { Core } from '../core/core.ts';
import { homeOfTask, sheetsOfTasks, type TaskSheet } from './task.ts';

const MOST_SHOWN = 4;

/** The tasks of one person that others cancelled within a minute. */
export interface CancellationSheet {
  all: { ref: string; by: string; ended: boolean; home: Home }[];
  /** A few of them, those that have yet to end first. */
  first: TaskSheet[];
}

export async function cancellationSheet(
  core: Core,
  owner: string,
  notice: number,
): Promise<CancellationSheet> {
  const tasks = await tasksInCancelNotice(core.store.db, owner, notice);
  tasks.sort((one, other) => Number(hasEnded(one)) - Number(hasEnded(other)));
  return {
    all: tasks.map((task) => ({
      ref: task.ref,
      by: task.execution.cancelledBy ?? '',
      ended: hasEnded(task),
      home: homeOfTask(core.rulebook, task),
    })),
    first: await sheetsOfTasks(core, tasks.slice(0, MOST_SHOWN)),
  };
}

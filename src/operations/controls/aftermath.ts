import { runJobs } from '../../rules/calls/transition.ts';
import { redrawsOf } from '../../rules/tasks/task.ts';
import { openCalls } from '../../store/calls.ts';
import { openTasks, type TaskFilter } from '../../store/tasks.ts';
import type { Turn } from '../core/turn.ts';

/** After a hold is placed or lifted: a task's cards show its holds, though its own row has not changed. */
export async function redrawTasks(turn: Turn, filter: TaskFilter): Promise<void> {
  const tasks = await openTasks(turn.tx, filter);
  turn.write({ jobs: tasks.flatMap(redrawsOf) });
}

/** After a hold is lifted: the calls that Signoff would have run but for it. */
export async function runWhatWaited(turn: Turn, agents: readonly string[] | undefined): Promise<void> {
  turn.write({ jobs: runJobs(await openCalls(turn.tx, { agents, state: 'allowed' })) });
}

import { environmentDigest } from '../../rules/holds.ts';
import { openTasks } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { sheetsOfTasks, type TaskSheet } from '../sheets/task.ts';

/**
 * The open tasks bound to an environment of that name, in any letter case, or to any environment.
 * `environment` tells two environments apart without giving their names.
 */
export async function boundTasks(
  core: Core,
  name?: string,
): Promise<{ task: TaskSheet; environment: string }[]> {
  const bound = (await openTasks(core.store.db, {})).filter(
    ({ environment }) =>
      environment !== null && (name === undefined || environment.toLowerCase() === name.toLowerCase()),
  );
  const sheets = await sheetsOfTasks(core, bound);
  return sheets.map((task, index) => ({
    task,
    environment: environmentDigest(task.agent, bound[index]?.environment ?? ''),
  }));
}

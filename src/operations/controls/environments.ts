import { type Controllable, controllableEnvironment } from '../../rules/controls.ts';
import { environmentDigest } from '../../rules/holds.ts';
import { allHolds } from '../../store/agent-state.ts';
import { openTasks } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { sheetsOfTasks, type TaskSheet } from '../sheets/task.ts';

/** A task with its environment. `digest` tells two environments apart without giving their names. */
export interface Binding {
  task: TaskSheet;
  environment: Controllable;
  digest: string;
}

/** The open tasks bound to an environment of that name, in any letter case, or to any environment. */
export async function boundTasks(core: Core, name?: string): Promise<Binding[]> {
  const { db } = core.store;
  const bound = (await openTasks(db, {})).filter(
    ({ environment }) =>
      environment !== null && (name === undefined || environment.toLowerCase() === name.toLowerCase()),
  );
  const [sheets, holds] = await Promise.all([sheetsOfTasks(core, bound), allHolds(db)]);
  return bound.flatMap((row, index) => {
    const task = sheets[index];
    const digest = environmentDigest(row.agent, row.environment ?? '');
    return task ? { task, environment: controllableEnvironment(holds, row), digest } : [];
  });
}

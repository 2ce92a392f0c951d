import type { Home } from '../../audience/audience.ts';
import { type Controllable, controllableEnvironment } from '../../rules/controls.ts';
import { allHolds } from '../../store/agent-state.ts';
import { boundAmong, environmentsInGroups, taskGroups } from '../../store/task-groups.ts';
import type { Core } from '../core/core.ts';
import { homeOfTask, sheetsOfTasks, type TaskSheet } from '../sheets/task.ts';

/** A task with its environment. */
export interface Binding {
  task: TaskSheet;
  environment: Controllable;
}

interface Search {
  /** In any letter case. */
  name?: string | undefined;
  /** Rights over an environment come through its tasks, so the binding is this person's if they have one there. */
  person: string;
  where(home: Home, environment: Controllable): boolean;
  limit: number;
}

/** One binding for each of the first environments that have an open task which passes the test. */
export async function findEnvironments(
  core: Core,
  { name, person, where, limit }: Search,
): Promise<{ bindings: Binding[]; total: number }> {
  const { db } = core.store;
  const bound = boundAmong(name);
  const [groups, holds] = await Promise.all([taskGroups(db, bound), allHolds(db)]);
  const wanted = groups.filter(({ oldest }) =>
    where(homeOfTask(core.rulebook, oldest), controllableEnvironment(holds, oldest)),
  );
  const rows = wanted.length === 0 ? [] : await environmentsInGroups(db, bound, wanted, person, limit);
  const sheets = await sheetsOfTasks(
    core,
    rows.map(({ task }) => task),
  );
  const bindings = rows.flatMap((row, index) => {
    const task = sheets[index];
    return task ? { task, environment: controllableEnvironment(holds, row.task) } : [];
  });
  return { bindings, total: rows[0]?.total ?? 0 };
}

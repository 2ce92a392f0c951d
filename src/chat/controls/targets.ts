import type { Home } from '../../audience/audience.ts';
import { type Binding, findEnvironments } from '../../operations/controls/environments.ts';
import { EVERYTHING, type Target } from '../../operations/controls/target.ts';
import { type TaskSheet, taskSheet, tasksCalled } from '../../operations/sheets/task.ts';
import type { Visit } from '../feature.ts';
import { agentNamed } from '../keys/agent-named.ts';
import { nameAmong, plainName } from '../parse.ts';
import { isKeeperOf, isWithinReach } from '../tasks/entry.ts';
import { reachableTask } from '../tasks/steer.ts';
import type { ViewContext } from '../view-context.ts';

/** The tasks that these words name exactly, by ref or by an id that the audience may see. */
export async function tasksNamed(
  visit: Visit,
  words: string,
): Promise<{ context: ViewContext; tasks: TaskSheet[] }> {
  const name = plainName(words);
  const called = await tasksCalled(visit.core, name);
  const context = await visit.here(called.map(({ home }) => home.channel));
  const isNamed = (task: TaskSheet) => task.ref === name.toLowerCase() || context.read(task.id) !== undefined;
  return {
    context,
    tasks: called.filter((task) => isNamed(task) && isWithinReach(context, visit.person, task)),
  };
}

/** Everything that these words name exactly. A control acts only when there is just one. */
export async function workNamed(visit: Visit, words: string): Promise<Target[]> {
  if (words === '') return [];
  if (nameAmong(words, [EVERYTHING.name])) return [EVERYTHING];
  const agent = agentNamed(visit, words);
  // An agent chooses its tasks' ids, so it must not be able to make its own name ambiguous.
  if (agent) return [{ kind: 'agent', name: agent }];
  const own = await ownTaskNamed(visit, plainName(words));
  const tasks = own ? [own] : (await tasksNamed(visit, words)).tasks;
  return tasks.map(({ ref }) => ({ kind: 'task', name: ref }));
}

/** The one task of that name, if the person may stop it and may know it by that name. It asks no platform. */
async function ownTaskNamed(visit: Visit, name: string): Promise<TaskSheet | undefined> {
  const [task, another] = await tasksCalled(visit.core, name);
  if (!task || another || !isKeeperOf(visit, task)) return undefined;
  return task.ref === name.toLowerCase() || visit.privately().read(task.id) !== undefined ? task : undefined;
}

export async function refuseUnlessInReach(visit: Visit, ref: string): Promise<void> {
  const task = await taskSheet(visit.core, ref);
  if (!task || !isKeeperOf(visit, task)) await reachableTask(visit, await visit.here(), ref);
}

/** A binding for each environment of that name within the person's reach. Two are enough to show that it is ambiguous. */
export async function environmentsIn(
  { core, person }: Visit,
  context: ViewContext,
  name: string,
): Promise<Binding[]> {
  const where = (home: Home) => isWithinReach(context, person, { home });
  return (await findEnvironments(core, { name, person, where, limit: 2 })).bindings;
}

export async function environmentsNamed(visit: Visit, words: string): Promise<Target[]> {
  if (words === '') return [];
  const { core, person } = visit;
  const name = plainName(words);
  const where = (home: Home) => isKeeperOf(visit, { home });
  const own = (await findEnvironments(core, { name, person, where, limit: 2 })).bindings;
  const bindings = own.length > 0 ? own : await environmentsIn(visit, await visit.here(), name);
  return bindings.map(({ task }) => ({ kind: 'environment', name: task.ref }));
}

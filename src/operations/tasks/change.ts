import type { CallHead } from '../../rules/calls/call.ts';
import { covers } from '../../rules/holds.ts';
import type { TaskRule } from '../../rules/tasks/change.ts';
import { applyToTasks, hasLostLease } from '../../rules/tasks/change.ts';
import type { Task } from '../../rules/tasks/task.ts';
import type { TaskFacts } from '../../rules/tasks/transition.ts';
import { openCalls, verifiedToolsOf } from '../../store/calls.ts';
import { refsOf } from '../../store/sql.ts';
import type { TaskFilter } from '../../store/tasks.ts';
import { anyLeased, countOpenTasks, findTask, openTasks, type TaskKey } from '../../store/tasks.ts';
import { found } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { topics } from '../core/signals.ts';

/** These tasks as their rules need them. */
export async function loadTasks(tx: AgentTransaction, tasks: Task[]): Promise<TaskFacts[]> {
  const { db, now } = tx;
  if (tasks.length === 0) return [];
  const callsOf = new Map<string | null, CallHead[]>(tasks.map(({ ref }) => [ref, []]));
  for (const call of await openCalls(db, { tasks: refsOf(tasks) })) callsOf.get(call.task)?.push(call);

  const loaded: TaskFacts[] = [];
  for (const task of tasks) {
    const { ref, agent, environment, intent } = task;
    const facts = await tx.facts({ agent });
    const place = environment === null ? undefined : { agents: [agent], environment };
    const isHeld = facts.agentState.holds.some(
      (hold) => hold.scope === 'environment' && covers(hold, { agent, task }),
    );
    loaded.push({
      ...facts,
      task,
      calls: callsOf.get(ref) ?? [],
      verifiedTools: typeof intent.done_when === 'object' ? await verifiedToolsOf(db, ref) : [],
      environmentLives: !place || !hasLostLease(task, now) || (await anyLeased(db, place, now)),
      bound: place && isHeld ? await countOpenTasks(db, place) : 0,
      changes: {},
    });
  }
  return loaded;
}

export const loadOpenTasks = async (tx: AgentTransaction, filter: TaskFilter): Promise<TaskFacts[]> =>
  loadTasks(tx, await openTasks(tx.db, filter));

/** Commits a rule about one task, and gives the task as it then is. */
export async function changeTask(core: Core, key: TaskKey, rule: TaskRule): Promise<TaskFacts> {
  const { agent } = 'agent' in key ? key : found(await findTask(core.store.db, key), 'task');
  const load = async (tx: AgentTransaction) => loadTasks(tx, [found(await findTask(tx.db, key), 'task')]);
  const { after } = await commit(core, { agents: [agent], load }, (before) => applyToTasks(before, rule));
  return found(after[0], 'task');
}

/** After one of its calls changed, or its deadline passed. */
export async function advanceTask(core: Core, ref: string): Promise<void> {
  const { task } = await changeTask(core, { ref }, (facts) => facts);
  // A task whose last pending call was answered is ready again, though its own row has not changed.
  if (task.state === 'ready') core.signals.send(topics.ready(task.agent));
}

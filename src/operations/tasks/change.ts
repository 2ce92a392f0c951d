import { BATCH, type Cutoff, cutoffOver } from '../../rules/cutoffs.ts';
import { covers, type Hold } from '../../rules/holds.ts';
import { advance, catchUp } from '../../rules/tasks/advance.ts';
import type { TaskRule } from '../../rules/tasks/change.ts';
import { applyToTasks, hasLostLease } from '../../rules/tasks/change.ts';
import { mayBeQuiet } from '../../rules/tasks/session.ts';
import type { Task } from '../../rules/tasks/task.ts';
import type { TaskFacts } from '../../rules/tasks/transition.ts';
import { firstCallsOf, lastCallOf, verifiedToolsOf } from '../../store/calls.ts';
import { refsOf } from '../../store/sql.ts';
import type { TaskFilter } from '../../store/tasks.ts';
import { anyLeased, findTask, openTasks, type TaskKey, tasksOf } from '../../store/tasks.ts';
import { found } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import { type AgentTransaction, openTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { topics } from '../core/signals.ts';

/** These tasks as their rules need them, with at most `most` calls of each in each state. */
export async function loadTasks(
  tx: AgentTransaction,
  tasks: Task[],
  most = BATCH.calls,
): Promise<TaskFacts[]> {
  const { db, now } = tx;
  const callsOf = await firstCallsOf(db, refsOf(tasks), most);
  const counts = new Map<Hold, number>();
  const loaded: TaskFacts[] = [];
  for (const task of tasks) {
    const { ref, agent, environment, intent } = task;
    const facts = await tx.facts({ agent });
    const place = environment === null ? undefined : { agents: [agent], environment };
    const hold = facts.agentState.holds.find(
      (one) => one.scope === 'environment' && covers(one, { agent, task }),
    );
    if (place && hold && !counts.has(hold))
      counts.set(hold, (await openTasks(db, { ...place, cutOffToo: true }).limit(tasks.length + 1)).length);
    loaded.push(
      catchUp({
        ...facts,
        task,
        calls: callsOf.get(ref)?.calls ?? [],
        moreCalls: callsOf.get(ref)?.more ?? false,
        verifiedTools: typeof intent.done_when === 'object' ? await verifiedToolsOf(db, ref) : [],
        environmentLives: !place || !hasLostLease(task, now) || (await anyLeased(db, place, now)),
        bound: (hold && counts.get(hold)) ?? 0,
        lastCallAt: mayBeQuiet(task, now) ? await lastCallOf(db, ref) : undefined,
        changes: {},
      }),
    );
  }
  return loaded;
}

export const loadOpenTasks = async (
  tx: AgentTransaction,
  filter: TaskFilter,
  most?: number,
): Promise<TaskFacts[]> => loadTasks(tx, await openTasks(tx.db, filter), most);

/** For a reader: each task as it will be once its agent's cutoffs are written to it. This writes nothing. */
export async function withCutoffs(core: Core, tasks: Task[], cutoffs: readonly Cutoff[]): Promise<Task[]> {
  const behind = tasks.filter((task) => cutoffOver(task, cutoffs));
  if (behind.length === 0) return tasks;
  const unfenced = await openTransaction(core, core.store.db, []);
  const stored = await tasksOf(
    unfenced.db,
    behind.map(({ ref }) => ({ task: ref })),
  );
  const loaded = await loadTasks(unfenced, [...stored.values()], 1);
  const next = new Map(loaded.map((facts) => [facts.task.ref, advance(facts).task]));
  return tasks.map((task) => next.get(task.ref) ?? task);
}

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

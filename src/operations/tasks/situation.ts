import type { CallHead } from '../../rules/calls/call.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { covers, lift } from '../../rules/holds.ts';
import { advance, loseLease } from '../../rules/tasks/advance.ts';
import { hasEnded, type Task } from '../../rules/tasks/task.ts';
import type { Situation } from '../../rules/tasks/transition.ts';
import { openCalls, verifiedToolsOf } from '../../store/calls.ts';
import { anyLeased, findTask, lockTask, openTasks, type TaskKey } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { found } from '../core/facts.ts';
import { topics } from '../core/signals.ts';
import { fencedInLine, type Turn } from '../core/turn.ts';

export type TaskRule = (situation: Situation) => Situation;

/** Applies a rule to one task behind its agent's fence. */
export async function changeTask(core: Core, key: TaskKey, rule: TaskRule): Promise<Situation> {
  const { agent } = 'agent' in key ? key : found(await findTask(core.store.db, key), 'task');
  return fencedInLine(core, agent, async (turn) => {
    const [after] = await changeTasks(turn, [found(await lockTask(turn.tx, key), 'task')], rule);
    if (!after?.changes.tasks) turn.quiet();
    return found(after, 'task');
  });
}

/**
 * Applies a rule to tasks that the turn has locked. What time has done to each comes first, and
 * afterwards each goes as far as its calls let it.
 */
export async function changeTasks(turn: Turn, tasks: Task[], rule: TaskRule): Promise<Situation[]> {
  const { tx, now } = turn;
  const callsOf = byTask(await openCalls(tx, { tasks: tasks.map(({ ref }) => ref) }));
  const situations: Situation[] = [];
  for (const task of tasks) {
    const standing = await turn.standing(task.agent);
    let situation: Situation = { standing, now, task, calls: callsOf.get(task.ref) ?? [], changes: {} };
    if (hasLostLease(task, now)) situation = loseLease(situation, await environmentLives(turn, task));
    situation = rule(situation);
    const needsProof = situation.task.execution.finished && typeof task.intent.done_when === 'object';
    situation = advance(situation, needsProof ? await verifiedToolsOf(tx, task.ref) : []);
    turn.write(situation.changes);
    situations.push(situation);
  }
  await liftIdleHolds(turn, tasks, situations);
  return situations;
}

/** A binding ends with its task, and a hold on an environment with the last binding to it. */
async function liftIdleHolds(turn: Turn, before: Task[], after: Situation[]): Promise<void> {
  const bindingOf = (task: Task) => (hasEnded(task) ? null : task.environment);
  const latest = new Map(after.map(({ task }) => [task.ref, task]));
  const left = before.filter((task) => bindingOf(task) !== bindingOf(latest.get(task.ref) ?? task));
  const holds = new Set(
    after.flatMap(({ standing }) => standing.holds.filter(({ scope }) => scope === 'environment')),
  );
  for (const hold of holds) {
    if (!left.some((task) => covers(hold, { agent: task.agent, task }))) continue;
    const bound = await openTasks(turn.tx, { agents: [hold.agent], environment: hold.target });
    if (bound.every((task) => bindingOf(latest.get(task.ref) ?? task) !== hold.target))
      turn.write(lift(hold, SIGNOFF, turn.now));
  }
}

/** After one of its calls changed, or its deadline passed. */
export async function advanceTask(core: Core, ref: string): Promise<void> {
  const { task } = await changeTask(core, { ref }, (situation) => situation);
  // A task whose last pending call was answered is ready again, though its own row has not changed.
  if (task.state === 'ready') core.signals.send(topics.ready(task.agent));
}

function byTask(calls: CallHead[]): Map<string | null, CallHead[]> {
  const grouped = new Map<string | null, CallHead[]>();
  for (const call of calls) {
    if (!grouped.has(call.task)) grouped.set(call.task, []);
    grouped.get(call.task)?.push(call);
  }
  return grouped;
}

const hasLostLease = ({ state, deadline }: Task, now: number): boolean =>
  (state === 'running' || state === 'cancel_requested') && deadline !== null && deadline <= now;

const environmentLives = async ({ tx, now }: Turn, { agent, environment }: Task): Promise<boolean> =>
  environment === null || anyLeased(tx, { agents: [agent], environment }, now);

import type { Changes, Ruling } from '../changes.ts';
import { merge, SIGNOFF } from '../changes.ts';
import { covers, lift } from '../holds.ts';
import { advance, loseLease } from './advance.ts';
import { endIfQuiet } from './session.ts';
import type { Task } from './task.ts';
import { hasEnded } from './task.ts';
import type { TaskFacts } from './transition.ts';

export type TaskRule = (facts: TaskFacts) => TaskFacts;

export const hasLostLease = ({ state, origin, deadline }: Task, now: number): boolean =>
  (state === 'cancel_requested' || (state === 'running' && origin !== 'session')) &&
  deadline !== null &&
  deadline <= now;

/** Applies a rule to tasks. What time has done to each comes first, and afterwards each goes as far as its calls let it. */
export function applyToTasks(before: TaskFacts[], rule: TaskRule): Ruling & { after: TaskFacts[] } {
  const after = before.map((one) =>
    advance(rule(hasLostLease(one.task, one.now) ? loseLease(one) : endIfQuiet(one))),
  );
  return { after, changes: merge([...after.map(({ changes }) => changes), ...liftIdleHolds(before, after)]) };
}

const bindingOf = (task: Task | undefined) => (!task || hasEnded(task) ? null : task.environment);

/** A binding ends with its task, and a hold on an environment with the last binding to it. */
function liftIdleHolds(before: TaskFacts[], after: TaskFacts[]): Changes[] {
  const left = before.filter(({ task }, index) => bindingOf(task) !== bindingOf(after[index]?.task));
  const holds = new Set(
    left.flatMap(({ agentState }) => agentState.holds.filter(({ scope }) => scope === 'environment')),
  );
  return [...holds].flatMap((hold) => {
    const leaving = left.filter(({ task }) => covers(hold, { agent: task.agent, task }));
    const [one] = leaving;
    return one?.bound === leaving.length ? lift(hold, SIGNOFF, one.now, one.agentState.namingKey) : [];
  });
}

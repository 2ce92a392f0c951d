import type { CallHead } from '../calls/call.ts';
import { runJobs } from '../calls/transition.ts';
import { type Changes, merge } from '../changes.ts';
import type { Facts } from '../facts.ts';
import { lift } from '../holds.ts';
import {
  type Execution,
  hasEnded,
  isActive,
  needsPerson,
  redrawsOf,
  type StoredState,
  type Task,
} from './task.ts';

/** Every change of state that a task can make. */
export const TRANSITIONS: Record<StoredState, StoredState[]> = {
  planned: ['ready', 'cancel_requested'],
  ready: ['running', 'cancel_requested', 'reconciliation_required'],
  running: ['ready', 'planned', 'verifying', 'cancel_requested', 'reconciliation_required'],
  verifying: ['succeeded', 'failed', 'cancel_requested', 'reconciliation_required'],
  cancel_requested: ['cancelled', 'reconciliation_required'],
  reconciliation_required: ['ready', 'verifying', 'cancel_requested', 'cancelled'],
  succeeded: [],
  failed: [],
  cancelled: [],
};

/** A task with its open calls, as a rule finds it and as it leaves it. Rules chain on this. */
export interface Situation extends Facts {
  task: Task;
  calls: CallHead[];
  /** The tools of its verified calls, if its definition of done names any. */
  verifiedTools: string[];
  /** False if its lease has run out, and no other worker in its environment still speaks. */
  environmentLives: boolean;
  /** How many open tasks are bound to its environment, if that is held. */
  bound: number;
  changes: Changes;
}

export interface Move {
  actor: string;
  to?: StoredState;
  /** The event's name when the state stays the same. */
  event?: string;
  data?: Record<string, unknown>;
  task?: Partial<Pick<Task, 'deadline' | 'intent' | 'label' | 'environment'>>;
  execution?: Partial<Execution>;
}

/** The one way in which a task changes: its next version, the event that says so and the jobs that follow. */
export function move(situation: Situation, step: Move): Situation {
  const { task: before, now, agentState } = situation;
  const state = step.to ?? before.state;
  const moved = state !== before.state;
  if (moved && !TRANSITIONS[before.state].includes(state))
    throw new Error(`A ${before.state} task cannot become ${state}`);

  const task: Task = {
    ...before,
    ...(moved && { state, changedAt: now, deadline: null }),
    ...step.task,
    version: before.version + 1,
    execution: { ...before.execution, ...(moved && { because: undefined }), ...step.execution },
  };
  if (needsPerson(task) && (moved || !needsPerson(before)))
    task.execution.alerts = (task.execution.alerts ?? 0) + 1;

  const { ref, agent, trigger } = task;
  // The same job twice is one job.
  const jobs = [...redrawsOf(before), ...redrawsOf(task)];
  // What was refused while the task stood still may run now.
  if (moved && isActive(task)) jobs.push(...runJobs(situation.calls));
  if (trigger !== null && isActive(before) && !isActive(task))
    jobs.push({ kind: 'trigger', subject: trigger });

  const data = { ...step.data, was: moved ? before.state : undefined, because: step.execution?.because };
  const event = {
    at: now,
    type: `task.${moved ? state : step.event}`,
    actor: step.actor,
    agent,
    task: ref,
    data,
  };
  const spentHolds = hasEnded(task)
    ? agentState.holds.filter(({ scope, target }) => scope === 'task' && target === ref)
    : [];
  return including(
    { ...situation, task },
    { tasks: [task], events: [event], jobs },
    ...spentHolds.map((hold) => lift(hold, step.actor, now)),
  );
}

export const including = (situation: Situation, ...more: Changes[]): Situation => ({
  ...situation,
  changes: merge([situation.changes, ...more]),
});

/** Applies a rule to each of the task's open calls. */
export function eachCall(
  situation: Situation,
  rule: (call: CallHead) => { call: CallHead; changes: Changes } | false,
): Situation {
  const rulings = situation.calls.map((call) => rule(call) || { call, changes: {} });
  return including(
    { ...situation, calls: rulings.map(({ call }) => call) },
    ...rulings.map(({ changes }) => changes),
  );
}

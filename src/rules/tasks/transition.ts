import type { CallHead } from '../calls/call.ts';
import { runJobs } from '../calls/transition.ts';
import { type Changes, merge } from '../changes.ts';
import { type Cutoff, cutOff, cutoffOf, storeCutoff } from '../cutoffs.ts';
import type { Facts } from '../facts.ts';
import { holdJob, lift } from '../holds.ts';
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
  // Only a session goes straight to the last, since it has no definition of done.
  running: ['ready', 'planned', 'verifying', 'cancel_requested', 'reconciliation_required', 'succeeded'],
  verifying: ['succeeded', 'failed', 'cancel_requested', 'reconciliation_required'],
  cancel_requested: ['cancelled', 'reconciliation_required'],
  reconciliation_required: ['ready', 'verifying', 'cancel_requested', 'cancelled'],
  succeeded: [],
  failed: [],
  cancelled: [],
};

/** A task with its open calls, as a rule finds it and as it leaves it. Rules chain on this. */
export interface TaskFacts extends Facts {
  task: Task;
  /** The oldest in each state, and whether there are more. */
  calls: CallHead[];
  moreCalls: boolean;
  /** The tools of its verified calls, if its definition of done names any. */
  verifiedTools: string[];
  /** False if its lease has run out, and no other worker in its environment still speaks. */
  environmentLives: boolean;
  /** How many open tasks are bound to its environment, if that is held, counting to one more than were loaded. */
  bound: number;
  /** When any of its calls last changed, if it is a session that may have gone quiet. */
  lastCallAt?: number | undefined;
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
export function move(facts: TaskFacts, step: Move): TaskFacts {
  const { task: before, now, agentState } = facts;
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
  if (moved && isActive(task)) jobs.push(...(facts.moreCalls ? [holdJob(agent, ref)] : runJobs(facts.calls)));
  if (trigger !== null && isActive(before) && !isActive(task))
    jobs.push({ kind: 'trigger', subject: trigger, agent });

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
    { ...facts, task },
    { tasks: [task], events: [event], jobs },
    isActive(before) && !isActive(task) ? endOfGrants(facts) : {},
    ...spentHolds.map((hold) => lift(hold, step.actor, now)),
  );
}

export const endOfGrants = ({ agentState, task }: TaskFacts): Changes => ({
  revokedGrants: agentState.grants.filter((grant) => grant.task === task.ref),
});

export const including = (facts: TaskFacts, ...more: Changes[]): TaskFacts => ({
  ...facts,
  changes: merge([facts.changes, ...more]),
});

/** Applies a rule to each of the task's open calls that were loaded. */
export function eachCall(
  facts: TaskFacts,
  rule: (call: CallHead) => { call: CallHead; changes: Changes } | false,
): TaskFacts {
  const rulings = facts.calls.map((call) => rule(call) || { call, changes: {} });
  return including(
    { ...facts, calls: rulings.map(({ call }) => call) },
    ...rulings.map(({ changes }) => changes),
  );
}

/** Ends the task's calls: at once those that were loaded, and any others by storing the cutoff, which spares none. */
export function cutOffCalls(
  facts: TaskFacts,
  terms: Pick<Cutoff, 'kind' | 'by' | 'because'>,
  spares?: (call: CallHead) => boolean,
): TaskFacts {
  const cutoff = cutoffOf(facts.agentState, facts.now, { ...terms, task: facts.task.ref });
  const cut = eachCall(facts, (call) => !spares?.(call) && cutOff(call, [cutoff]));
  return facts.moreCalls ? including(cut, storeCutoff(cutoff)) : cut;
}

import type { Rulebook } from '../../config/rulebook.ts';
import { isoTime } from '../../wire/primitives.ts';
import type { Status, TaskRecord, TaskState } from '../../wire/tasks.ts';
import { type CallHead, type CallKind, kindOf } from '../calls/call.ts';
import { describeWait } from '../calls/tally.ts';
import { describeHold, type Hold, holdOn } from '../holds.ts';
import { isActive, needsPerson, type Task } from './task.ts';

/** What a task's open calls are doing. */
export interface Activity {
  /** The oldest of its pending calls. */
  asking?: Pick<CallHead, 'createdAt' | 'terms' | 'progress'> | undefined;
  running?: boolean | undefined;
}

export interface Condition {
  state: TaskState;
  status: Status;
  /** In Signoff's own words. */
  because: string | undefined;
  since: number;
  /** The people and groups for whose answer it waits. */
  waitsOn?: string;
}

const WANTED: Record<CallKind, string> = {
  approval: 'A call needs approval',
  handoff: 'A hand-off needs action',
  question: 'A question needs an answer',
};

const STATUSES: Record<TaskState, Status> = {
  planned: 'Waiting',
  ready: 'Waiting',
  running: 'Working',
  waiting_for_tool: 'Working',
  waiting_for_approval: 'Waiting',
  paused: 'Blocked',
  verifying: 'Working',
  succeeded: 'Completed',
  failed: 'Failed',
  cancel_requested: 'Waiting',
  cancelled: 'Cancelled',
  reconciliation_required: 'Blocked',
};

/** The task's state, with the three that come from its calls and holds. */
export function conditionOf(
  rulebook: Rulebook,
  task: Task,
  holds: readonly Hold[],
  { asking, running }: Activity,
): Condition {
  const { state, execution, changedAt } = task;
  const is = (shown: TaskState, because = execution.because, since = changedAt): Condition => {
    return { state: shown, status: STATUSES[shown], because, since };
  };

  const hold = isActive(task) ? holdOn(holds, { agent: task.agent, task }) : undefined;
  if (hold) return is('paused', describeHold(hold), Math.max(hold.at, task.createdAt));
  if (state === 'succeeded' && execution.verified) return { ...is(state), status: 'Verified' };
  if (state === 'verifying' && needsPerson(task))
    return { ...is(state, 'A person has yet to check it'), status: 'Waiting' };
  if (needsPerson(task)) return { ...is(state), status: 'Blocked' };
  if (state === 'planned') return is(state, 'An earlier run has yet to end');
  if (state === 'cancel_requested')
    return is(state, `${execution.cancelledBy} asked to cancel it, and a call is still in flight`);
  if (state === 'verifying') return is(state, 'Its work is finished, and a call is still in flight');
  if (!isActive(task)) return is(state);
  if (asking)
    return {
      ...is('waiting_for_approval', WANTED[kindOf(asking)], asking.createdAt),
      waitsOn: describeWait(rulebook, asking.progress),
    };
  if (running) return is('waiting_for_tool');
  const idle =
    execution.attempt > 0 ? 'It waits for a worker to pick it up again' : 'No worker has picked it up yet';
  return state === 'ready' ? is(state, execution.because ?? idle) : is(state);
}

/** The task as its agent sees it. */
export function recordOf(task: Task, { state, status, because }: Condition): TaskRecord {
  const { label: _, ...intent } = task.intent;
  const { attempt, step, verifiedStep, flags, finished } = task.execution;
  return {
    task_id: task.taskId,
    ref: task.ref,
    state,
    status,
    state_reason: because,
    version: task.version,
    outcome: intent.outcome,
    owner: task.owner,
    channel: task.channel,
    label: task.label.level,
    origin: task.origin,
    trigger: task.trigger ?? undefined,
    slot: task.slot ?? undefined,
    environment: task.environment ?? undefined,
    intent,
    attempt,
    step: step?.step,
    last_verified_step: verifiedStep ?? null,
    flags,
    summary: finished?.summary,
    outputs: finished?.outputs,
    created_at: isoTime(task.createdAt),
  };
}

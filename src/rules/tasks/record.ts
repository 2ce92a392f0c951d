import { isoTime } from '../../wire/primitives.ts';
import type { Status, TaskRecord, TaskState } from '../../wire/tasks.ts';
import { describeHold, type Hold, holdOn } from '../holds.ts';
import { isActive, needsPerson, type Task } from './task.ts';

/** What a task's open calls are doing. */
export interface Activity {
  /** When the oldest of its pending calls was made. */
  askingSince?: number | undefined;
  /** Whom that call asks. */
  approvers?: string[] | undefined;
  running?: boolean | undefined;
}

export interface Condition {
  state: TaskState;
  status: Status;
  /** In Signoff's own words. */
  because: string | undefined;
  since: number;
  hold?: Hold;
  /** The people and groups for whose answer it waits. */
  waitsOn: string[];
}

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
export function conditionOf(task: Task, holds: readonly Hold[], activity: Activity): Condition {
  const { state, execution, changedAt } = task;
  const is = (shown: TaskState, because = execution.because, since = changedAt): Condition => {
    return { state: shown, status: STATUSES[shown], because, since, waitsOn: [] };
  };

  const hold = isActive(task) ? holdOn(holds, { agent: task.agent, task }) : undefined;
  if (hold) return { ...is('paused', describeHold(hold), hold.at), hold };
  if (state === 'succeeded' && execution.verified) return { ...is(state), status: 'Verified' };
  if (state === 'verifying' && needsPerson(task))
    return { ...is(state, 'A person has yet to check it'), status: 'Waiting' };
  if (needsPerson(task)) return { ...is(state), status: 'Blocked' };
  if (state === 'planned') return is(state, 'An earlier run has yet to end');
  if (state === 'cancel_requested') return is(state, 'It is cancelled, and a call is still in flight');
  if (!isActive(task)) return is(state);
  if (activity.askingSince !== undefined)
    return {
      ...is('waiting_for_approval', 'A call needs approval', activity.askingSince),
      waitsOn: activity.approvers ?? [],
    };
  if (activity.running) return is('waiting_for_tool');
  return state === 'ready' ? is(state, execution.because ?? 'No worker has picked it up yet') : is(state);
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

import type { Label } from '../../audience/label.ts';
import type { SessionDocument } from '../../wire/sessions.ts';
import type { Checkpoint, IntentDocument, TaskRecord, TaskState } from '../../wire/tasks.ts';
import { SIGNOFF } from '../changes.ts';
import { type Job, redraw } from '../jobs.ts';

/** The two waiting states and `paused` are read off calls and holds, so they can never be out of date. */
export type StoredState = Exclude<TaskState, 'waiting_for_tool' | 'waiting_for_approval' | 'paused'>;

export interface Task {
  /** Short, server-made and safe to show anywhere. */
  ref: string;
  agent: string;
  taskId: string;
  state: StoredState;
  version: number;
  origin: TaskRecord['origin'];
  /** Tells the same request again from another one under the same id. */
  requestDigest: string;
  owner: string;
  /** The person who asked for it in chat, or whose own agent it belongs to. */
  requester: string | null;
  channel: string | null;
  /** The widest label of anything that it writes. */
  label: Label;
  trigger: string | null;
  slot: string | null;
  environment: string | null;
  /** The end of its lease, or of its wait for a person to verify it. For a session, when it may have gone quiet. */
  deadline: number | null;
  /** Its agent's epoch when it was made, which a cutoff goes by. */
  createdEpoch: number;
  createdAt: number;
  /** When it entered its state. */
  changedAt: number;
  intent: Intent;
  execution: Execution;
}

/** What the task is for. A version never changes. */
export interface Intent extends IntentDocument {
  label: Label;
}

/** Where a coding session runs, in its agent's words. */
export type Session = Omit<SessionDocument, 'id'>;

export interface Execution {
  /** Set when its origin is `session`, until retention erases it. */
  session?: Session | undefined;
  /** The latest lease. It is live until `deadline`, while the task is running or being cancelled. */
  lease?: string | undefined;
  /** Counts the bindings to an environment. */
  binding?: number | undefined;
  /** How many leases it has had, and how many were lost since a person last let it go on. */
  attempt: number;
  losses: number;
  step?: Checkpoint | undefined;
  /** The last step that ended with no call in flight or in doubt. */
  verifiedStep?: Checkpoint | undefined;
  /** The label of the step, the summary and the outputs. */
  label?: Label | undefined;
  /** Why a `planned` task is not ready. */
  blocked?: 'attempts' | 'queued' | undefined;
  cancelledBy?: string | undefined;
  /** The minute whose message tells its owner of the cancel, if they are to be told. */
  cancelNotice?: number | undefined;
  finished?: { outcome: 'succeeded' | 'failed'; summary?: string | undefined; outputs?: unknown } | undefined;
  verified?: { by: string; evidence?: string | undefined } | undefined;
  /** Why it is in this state, and what changed under it, in Signoff's own words. */
  because?: string | undefined;
  flags?: string[] | undefined;
  /** How many replies people have sent it, and how many of them a worker has had. `key` is the last one's. */
  replies?: { told: number; received: number; key?: string | undefined } | undefined;
  /** A reply has come since a worker last took it, so it is offered to one even while a call waits. */
  toldSinceLease?: boolean | undefined;
  /** A person started it in a channel, so it has a card from the start. */
  followed?: boolean | undefined;
  /** How many times it has needed a person. Each time is a message of its own. */
  alerts?: number | undefined;
}

export const ACTIVE: StoredState[] = ['planned', 'ready', 'running'];
export const ENDED: StoredState[] = ['succeeded', 'failed', 'cancelled'];

export const hasEnded = ({ state }: Task): boolean => ENDED.includes(state);

/** What a grant is bound to: one session, or the work outside all sessions. */
export const sessionRefOf = (task: Task | undefined): string | null =>
  task?.origin === 'session' ? task.ref : null;

export const isCancellable = (task: Task): boolean => !hasEnded(task) && !task.execution.cancelledBy;

/** There is still work for a worker to do. */
export const isActive = ({ state }: Task): boolean => ACTIVE.includes(state);

/** Only a person can move it on. */
export const needsPerson = ({ state, deadline, execution }: Task): boolean =>
  state === 'reconciliation_required' ||
  (state === 'planned' && execution.blocked === 'attempts') ||
  (state === 'verifying' && deadline !== null);

export const hasCardThroughout = ({ intent, execution }: Task): boolean =>
  intent.notify === 'all' || execution.followed === true;

export const hasCard = (task: Task): boolean => hasCardThroughout(task) || isNews(task);

/** An edit notifies nobody, so the end of a task that is followed still gets a post of its own. */
export const hasResultPost = (task: Task): boolean => task.execution.followed === true && isNews(task);

/** Whether the task's notification policy wants its conversation to hear of it by now. */
function isNews({ state, intent, execution }: Task): boolean {
  switch (intent.notify ?? 'outcome') {
    case 'all':
      return true;
    case 'outcome':
      // Whoever cancelled it has a receipt, and one command may cancel thousands.
      return state === 'failed' || (state === 'succeeded' && execution.verified?.evidence === undefined);
    case 'problems':
      return state === 'failed';
    case 'none':
      return false;
  }
}

export const repliesOf = ({ execution }: Task): NonNullable<Execution['replies']> =>
  execution.replies ?? { told: 0, received: 0 };

/** Redraws the replies, up to this number, that no worker has had. */
export function receiptsOf(task: Task, upTo: number): Job[] {
  const { received } = repliesOf(task);
  return Array.from({ length: upTo - received }, (_, index) =>
    redraw('told', `${task.ref}/${received + index + 1}`, task.agent),
  );
}

/** Its card and its latest alert both show its state, its holds and whether it waits for an approval. */
export function redrawsOf(task: Task): Job[] {
  const { ref, agent, execution } = task;
  const jobs = hasCard(task) ? [redraw('task', ref, agent)] : [];
  if (hasResultPost(task)) jobs.push(redraw('task-result', ref, agent));
  if (!isActive(task)) jobs.push(...receiptsOf(task, repliesOf(task).told));
  if (execution.alerts) jobs.push(redraw('task-alert', `${ref}/${execution.alerts}`, agent));
  if (execution.cancelNotice)
    jobs.push(redraw('cancelled', `${task.owner}/${execution.cancelNotice}`, SIGNOFF));
  return jobs;
}

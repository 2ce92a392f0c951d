export type JobKind =
  /** Make every copy of a subject's message true. */
  | 'draw'
  /** Look once more for a post that ended in doubt. */
  | 'search'
  /** Look at who reads a conversation, and redraw what it may no longer show. */
  | 'audience'
  /** Run or verify a call that is Signoff's to run. */
  | 'run'
  /** Move a task on after one of its calls changed. */
  | 'advance'
  /** A hold was placed or lifted. */
  | 'hold'
  /** Judge an agent's open calls by a new config. */
  | 'recheck'
  /** A trigger's run has ended, so a queued one may start. */
  | 'trigger'
  /** A credential was revoked. */
  | 'revoke'
  | 'webhook';

/** Work to do after a commit. Jobs of one kind and subject coalesce, and never run at the same time. */
export interface Job {
  kind: JobKind;
  subject: string;
  payload?: unknown;
  delayMs?: number;
  /** Nothing was ever done for this subject, so the committing process may start at once. */
  first?: boolean;
}

/** What a message can be about. Each has one drawer in `chat`. */
export type Topic =
  | 'call'
  | 'reminder'
  | 'escalation'
  | 'alert'
  | 'burst'
  | 'task'
  | 'task-alert'
  | 'cancelled'
  | 'message'
  | 'memory'
  | 'login'
  | 'reply';

/** Approve, claim and result often come this close together, and then cost one edit, not three. */
export const REDRAW_DELAY_MS = 150;

export const draw = (topic: Topic, ref: string): Job => ({ kind: 'draw', subject: `${topic}/${ref}` });

export const redraw = (topic: Topic, ref: string): Job => ({ ...draw(topic, ref), delayMs: REDRAW_DELAY_MS });

const LONGEST_BACKOFF_MS = 30_000;

/** How long a job waits after this many earlier failures. */
export const backoffMs = (failures: number): number => Math.min(LONGEST_BACKOFF_MS, 1_000 * 2 ** failures);

export type JobKind =
  /** Post a subject's message, or bring every copy of it up to date. */
  | 'draw'
  /** Look once more for a post that ended in doubt. */
  | 'search'
  /** Start updating a message of Signoff's that it has no record of. */
  | 'adopt'
  /** Look at who reads a conversation, and redraw what it may no longer show. */
  | 'audience'
  /** Update the Slack Home tabs that may be open. */
  | 'home'
  /** Run or verify a call that is Signoff's to run. */
  | 'run'
  /** Move a task on after one of its calls changed. */
  | 'advance'
  /** A hold was placed or lifted. */
  | 'hold'
  /** Write an agent's cutoffs to the calls and tasks that they cover. */
  | 'cutoff'
  /** Judge again the open calls that a new config touches. */
  | 'recheck'
  /** A write came into doubt or out of it: tell the waiting calls that would repeat it. */
  | 'warn'
  /** A trigger's run has ended, so a queued one may start. */
  | 'trigger'
  /** A credential was revoked. */
  | 'revoke'
  | 'webhook';

/** Lower goes first. */
export const PRIORITY = {
  /** Takes text away from a reader who must not see it. An edit that a person waits for is sent as urgently. */
  takedown: 0,
  /** Stands for many messages. */
  summary: 1,
  /** Asks a person something that an agent waits for. */
  asking: 2,
  normal: 3,
} as const;

export type Priority = (typeof PRIORITY)[keyof typeof PRIORITY];

/** Work to do after a commit. Jobs of one kind and subject coalesce, and never run at the same time. */
export interface Job {
  kind: JobKind;
  subject: string;
  /** Whose work it is, or `SIGNOFF` if no one agent's. */
  agent: string;
  /** Normal if unset. Jobs that coalesce keep the more urgent. */
  priority?: Priority;
  payload?: unknown;
  delayMs?: number;
  /** Nothing was ever done for this subject, so the committing process may start at once. */
  first?: boolean;
}

/** Each agent has a queue for each kind and priority, and a job waits only behind those in its own. */
export type JobQueue = Required<Pick<Job, 'kind' | 'priority' | 'agent'>>;

/** A number of jobs from the head of a queue. */
export interface Portion extends JobQueue {
  count: number;
}

const WAITS_ON_NETWORK = { perAgent: 200, inAll: 1_000 };
const IN_BACKGROUND = { perAgent: 50, inAll: 250 };
/** An agent's transactions run one at a time, so more would only stand in front of its requests. */
const USES_DATABASE = { perAgent: 4, inAll: 16 };

/** How many jobs of one kind and priority a process runs at once. */
export const JOB_LIMITS: Record<JobKind, { perAgent: number; inAll: number }> = {
  draw: WAITS_ON_NETWORK,
  run: WAITS_ON_NETWORK,
  search: IN_BACKGROUND,
  audience: IN_BACKGROUND,
  home: IN_BACKGROUND,
  revoke: IN_BACKGROUND,
  webhook: IN_BACKGROUND,
  adopt: USES_DATABASE,
  advance: USES_DATABASE,
  hold: USES_DATABASE,
  cutoff: USES_DATABASE,
  recheck: USES_DATABASE,
  warn: USES_DATABASE,
  trigger: USES_DATABASE,
};

export const JOB_KINDS = Object.keys(JOB_LIMITS) as JobKind[];

/** What a message can be about. Each has one planner in `chat`. */
export type Topic =
  | 'call'
  | 'reminder'
  | 'escalation'
  | 'alert'
  | 'burst'
  | 'doubts'
  | 'task'
  | 'task-alert'
  | 'task-result'
  | 'cancelled'
  | 'message'
  | 'told'
  | 'memory'
  | 'login'
  | 'config'
  | 'stale-file'
  | 'restore'
  | 'reply';

/** Approve, claim and result often come this close together, and then cost one edit, not three. */
export const REDRAW_DELAY_MS = 150;

/** `thread` has no planner: its copies only name the message under which a task's others go. */
export const subjectFor = (topic: Topic | 'thread', ref: string): string => `${topic}/${ref}`;

export const draw = (
  topic: Topic,
  ref: string,
  agent: string,
  priority: Priority = PRIORITY.normal,
): Job => ({
  kind: 'draw',
  subject: subjectFor(topic, ref),
  agent,
  priority,
});

export const redraw = (...job: Parameters<typeof draw>): Job => ({
  delayMs: REDRAW_DELAY_MS,
  ...draw(...job),
});

/** After this many in a row a job has failed, and waits for an operator. An outage or a rate limit is never one. */
export const MOST_PERSISTENT_FAILURES = 10;

const LONGEST_BACKOFF_MS = 30_000;

/** How long a job waits after this many earlier failures. */
export const backoffMs = (failures: number): number => Math.min(LONGEST_BACKOFF_MS, 1_000 * 2 ** failures);

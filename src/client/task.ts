import type { Reply } from '../wire/calls.ts';
import type {
  MemoryRecord,
  MemoryRequest,
  MessageRecord,
  RecallRecord,
  RecallRequest,
} from '../wire/memory.ts';
import type { FinishRequest, HeartbeatRecord, LeaseRecord, TaskRecord } from '../wire/tasks.ts';
import { Calls } from './calls.ts';
import { isRefusal, type Link, LONG_POLL_SECONDS, sleep } from './link.ts';

type Why = NonNullable<HeartbeatRecord['signal']> | 'revised' | 'lease_lost';

const SENTENCES: Record<Why, string> = {
  pause: 'The task is paused.',
  cancel: 'The task is cancelled.',
  stop: 'The task no longer needs this worker.',
  revised: 'The task has a new intent.',
  lease_lost: 'The task’s lease has ended.',
};

const WHY_BY_CODE: Record<string, Why> = { paused: 'pause', cancelled: 'cancel', stale_lease: 'lease_lost' };

/** The reason of a task's signal. */
export class TaskStopped extends Error {
  // The name by which frameworks tell an abort from a failure.
  override readonly name = 'AbortError';

  constructor(readonly why: Why) {
    super(SENTENCES[why]);
  }
}

// biome-ignore lint/suspicious/noConfusingVoidType: a worker need not return anything
export type Worker = (task: Task) => Promise<Omit<FinishRequest, 'lease'> | void>;

export const taskPath = (taskId: string): string => `/v1/tasks/${encodeURIComponent(taskId)}`;

const LEAST_BEAT_GAP_MS = 100;

/** A task while this worker holds its lease. Its calls are made in the task. */
export class Task extends Calls {
  /** Fires with a `TaskStopped` on a pause, a cancel, a new intent or a lost lease. */
  readonly signal: AbortSignal;
  /** What has changed under the task, such as a corrected memory. */
  flags: string[];
  /** What people have told the task that no earlier worker had, oldest first. It grows as they do. */
  readonly messages: Reply[] = [];
  readonly #stop: AbortController;
  /** The number of the last reply that it has, and of the last that Signoff knows it has. */
  #lastMessage: number;
  #confirmed: number;
  /** How many `nextMessage` has given out. */
  #given = 0;
  readonly #arrivals = new EventTarget();
  #working = true;

  private constructor(
    link: Link,
    /** The task as it was leased, with its intent, last verified step and unsettled calls. */
    readonly record: LeaseRecord,
  ) {
    const stop = new AbortController();
    const hear = (code: string) => WHY_BY_CODE[code] && stop.abort(new TaskStopped(WHY_BY_CODE[code]));
    super(link, { task_id: record.task_id, lease: record.lease, signal: stop.signal, hear });
    this.#stop = stop;
    this.signal = stop.signal;
    this.flags = record.flags ?? [];
    this.#lastMessage = this.#confirmed = record.last_message;
  }

  /** Holds the lease while the worker runs, and then finishes the task or hands it back. */
  static async work(link: Link, record: LeaseRecord, worker: Worker): Promise<TaskRecord> {
    const task = new Task(link, record);
    // What was said while it stood still may be about its very next step.
    if (record.messages_waiting > 0) await task.#catchUp();
    const ended = new AbortController();
    const beating = task.#beat(ended.signal);
    try {
      const finish = await Promise.resolve(task)
        .then(worker)
        .finally(() => task.#stopListening())
        .catch(async (error) => {
          if (task.signal.aborted) return;
          const why = isRefusal(error, 409) && WHY_BY_CODE[error.code];
          if (why) return task.#halt(why);
          // An error's text may hold anything, and a summary is shown in chat.
          await task.#end('finish', { outcome: 'failed', summary: 'The worker stopped with an error.' });
          throw error;
        });
      const { outcome, summary, outputs } = finish ?? {};
      // A framework may swallow the abort, so a worker that returns after one has not finished.
      return await (task.signal.aborted
        ? task.#end('release', {})
        : task.#end('finish', { outcome, summary, outputs }));
    } finally {
      ended.abort();
      await beating;
    }
  }

  /** Saves what another worker would need to go on from here. */
  async step(step: string, snapshot?: unknown): Promise<void> {
    this.#hear(await this.#heartbeat({ step, snapshot }));
  }

  /** The oldest of `messages` that this has not yet given, once there is one. It throws when either signal fires. */
  async nextMessage({ signal: own }: { signal?: AbortSignal } = {}): Promise<Reply> {
    const signal = own ? AbortSignal.any([own, this.signal]) : this.signal;
    while (this.#given >= this.messages.length) {
      signal.throwIfAborted();
      const over = new AbortController();
      await new Promise((resolve) => {
        this.#arrivals.addEventListener('message', resolve, over);
        signal.addEventListener('abort', resolve, over);
      });
      over.abort();
    }
    return this.messages[this.#given++] as Reply;
  }

  /** Posts to the task's conversation, or to its owner if the task has become private. */
  say(text: string): Promise<MessageRecord> {
    return this.#post('messages', { text });
  }

  recall(request: Omit<RecallRequest, 'lease'> = {}): Promise<RecallRecord> {
    return this.#post('recall', request);
  }

  remember(memory: Omit<MemoryRequest, 'task_id' | 'lease'>): Promise<MemoryRecord> {
    const { task_id, lease } = this.record;
    return this.link.send('POST', '/v1/memories', {
      body: { ...memory, task_id, lease },
      signal: this.signal,
    });
  }

  #post<T>(
    verb: string,
    body: object,
    how: { signal?: AbortSignal; wait?: number } = { signal: this.signal },
  ) {
    const { task_id, lease } = this.record;
    return this.link.send<T>('POST', `${taskPath(task_id)}/${verb}`, { ...how, body: { ...body, lease } });
  }

  async #heartbeat(body: object, how?: { signal?: AbortSignal; wait?: number }): Promise<HeartbeatRecord> {
    const last_message = this.#lastMessage;
    const beat = await this.#post<HeartbeatRecord>('heartbeat', { ...body, last_message }, how);
    this.#confirmed = Math.max(this.#confirmed, last_message);
    return beat;
  }

  #catchUp(): Promise<void> {
    return this.#heartbeat({}).then(
      (beat) => this.#hear(beat),
      () => this.#halt('lease_lost'),
    );
  }

  /** A reply that comes after the worker has returned is left for the next, or reported as not received. */
  async #stopListening(): Promise<void> {
    this.#working = false;
    if (this.#confirmed < this.#lastMessage) await this.#heartbeat({}, {}).catch(() => {});
  }

  async #end(verb: 'finish' | 'release', body: object): Promise<TaskRecord> {
    try {
      return await this.#post<TaskRecord>(verb, body, {});
    } catch (error) {
      if (!isRefusal(error, 409)) throw error;
      return this.link.send('GET', taskPath(this.record.task_id));
    }
  }

  /** Goes on after a pause or cancel, so that a call in flight can still be reported under the lease. */
  async #beat(ended: AbortSignal): Promise<void> {
    let leaseMs = this.record.lease_ms;
    let renewedAt = performance.now();
    while (!ended.aborted) {
      const sentAt = performance.now();
      const lapse = setTimeout(() => this.#halt('lease_lost'), renewedAt + leaseMs - sentAt);
      try {
        const wait = Math.min(LONG_POLL_SECONDS, leaseMs / 4_000);
        const beat = await this.#heartbeat(
          { intent_version: this.record.intent.version },
          { signal: ended, wait },
        );
        [leaseMs, renewedAt] = [beat.lease_ms, sentAt];
        this.#hear(beat);
      } catch {
        return ended.aborted ? undefined : this.#halt('lease_lost');
      } finally {
        clearTimeout(lapse);
      }
      await sleep(
        sentAt + (this.signal.aborted ? leaseMs / 4 : LEAST_BEAT_GAP_MS) - performance.now(),
        ended,
      );
    }
  }

  #hear({ signal, intent_version, flags = [], messages, last_message = 0 }: HeartbeatRecord): void {
    this.flags = flags;
    if (signal) this.#halt(signal);
    else if (intent_version !== this.record.intent.version) this.#halt('revised');
    // Two heartbeats at once may bring the same replies.
    if (last_message <= this.#lastMessage || !this.#working || this.signal.aborted) return;
    this.messages.push(...messages.slice(this.#lastMessage - last_message));
    this.#lastMessage = last_message;
    this.#arrivals.dispatchEvent(new Event('message'));
  }

  #halt(why: Why): void {
    this.#stop.abort(new TaskStopped(why));
  }
}

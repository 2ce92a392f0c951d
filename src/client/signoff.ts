import type { MemoryRecord, MemoryRequest } from '../wire/memory.ts';
import type { LeaseRecord, TaskRecord, TaskRequest } from '../wire/tasks.ts';
import { Calls } from './calls.ts';
import { isRefusal, Link, type LinkOptions, LONG_POLL_SECONDS, sleep, type Transport } from './link.ts';
import { connectionOf } from './stored-keys.ts';
import { Task, taskPath, type Worker } from './task.ts';

export interface SignoffOptions extends Partial<LinkOptions> {
  /** Where this worker runs, for tasks that are bound to an environment. */
  environment?: string | undefined;
}

const FIRST_CONTACT_MS = 30_000;
const RELIST_MS = 1_000;

const fetchTransport: Transport = async (url, request) => {
  const response = await fetch(url, { ...request, redirect: 'manual' });
  return {
    status: response.status,
    text: await response.text(),
    retryAfter: response.headers.get('retry-after'),
  };
};

/** One agent's client. Without `url` and `key` it reads SIGNOFF_URL and SIGNOFF_KEY, or else what `signoff login` stored. */
export class Signoff extends Calls {
  readonly #environment: string | undefined;

  constructor({
    url,
    key,
    transport = fetchTransport,
    firstContactMs = FIRST_CONTACT_MS,
    warn = console.warn,
    environment,
  }: SignoffOptions = {}) {
    super(new Link({ ...connectionOf({ url, key }), transport, firstContactMs, warn }));
    this.#environment = environment;
  }

  createTask(request: TaskRequest): Promise<TaskRecord> {
    return this.link.send('POST', '/v1/tasks', { body: request });
  }

  readTask(taskId: string): Promise<TaskRecord> {
    return this.link.send('GET', taskPath(taskId));
  }

  /** Ends a coding session, with its grants and its unclaimed calls. */
  endSession(id: string): Promise<TaskRecord> {
    return this.link.send('DELETE', `/v1/sessions/${encodeURIComponent(id)}`);
  }

  /** Yields each task as it becomes ready, until the signal fires. One that nobody takes comes again. */
  async *readyTasks({ signal }: { signal?: AbortSignal } = {}): AsyncGenerator<TaskRecord> {
    const query = { state: 'ready', environment: this.#environment };
    let seen: string[] = [];
    for (let wait = 0; !signal?.aborted; wait = LONG_POLL_SECONDS) {
      const { tasks } = await this.link
        .send<{ tasks: TaskRecord[] }>('GET', '/v1/tasks', { query, wait, signal })
        .catch((error) => (signal?.aborted ? { tasks: [] } : Promise.reject(error)));
      const listed = tasks.map(({ ref, version }) => `${ref}/${version}`);
      if (listed.length > 0 && listed.every((one) => seen.includes(one))) await sleep(RELIST_MS, signal);
      seen = listed;
      for (const task of tasks) if (!signal?.aborted) yield task;
    }
  }

  /**
   * Takes a ready task and runs `worker` on it. Resolves to the task as it then stands, or to undefined
   * if it could not be had. An error from `worker` fails the task and is thrown on.
   */
  async work(task: string | Pick<TaskRecord, 'task_id'>, worker: Worker): Promise<TaskRecord | undefined> {
    const path = `${taskPath(typeof task === 'string' ? task : task.task_id)}/lease`;
    const leased = await this.link
      .send<LeaseRecord>('POST', path, { body: { environment: this.#environment } })
      .catch((error) =>
        isRefusal(error, 409) && error.code !== 'revoked' ? undefined : Promise.reject(error),
      );
    return leased && Task.work(this.link, leased, worker);
  }

  /** Stores a memory that comes from no task. */
  remember(memory: Omit<MemoryRequest, 'task_id' | 'lease'>): Promise<MemoryRecord> {
    return this.link.send('POST', '/v1/memories', { body: memory });
  }
}

import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { excerpt } from '../chat/view-context.ts';
import { type Calls, isNotice, type ToolCall } from '../client/calls.ts';
import { Signoff } from '../client/signoff.ts';
import { type Task, TaskStopped, type Worker } from '../client/task.ts';
import type { TaskRecord, TaskRequest } from '../wire/tasks.ts';
import type { LogEntry } from './screen.ts';

const MOST_ENTRIES = 100;
const LONGEST_VALUE = 60;
/** Long enough to see a card say Running. */
const PRETEND_WORK_MS = 1_200;

type Call = ToolCall & { agent: string };

/** The playground's agents. They use the public client over HTTP, as any agent would. */
export class Agents {
  readonly log: LogEntry[] = [];
  readonly #stop = new AbortController();
  readonly #clients: Map<string, Signoff>;
  readonly #workers = new Map<string, Worker>();
  readonly #busy = new Set<Promise<unknown>>();

  constructor(
    readonly url: string,
    keys: Record<string, string>,
    private readonly onChange: () => void,
  ) {
    const { signal } = this.#stop;
    setMaxListeners(0, signal);
    this.#clients = new Map(
      Object.entries(keys).map(([agent, key]) => [
        agent,
        new Signoff({ url, key, warn: (text) => this.say(agent, text, 'bad') }),
      ]),
    );
  }

  /** Fires when the playground stops. */
  get stopping(): AbortSignal {
    return this.#stop.signal;
  }

  /** Fires when the playground stops. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  client(agent: string): Signoff {
    return this.#clients.get(agent) as Signoff;
  }

  /** For the routes that need no key. A refusal is an answer too. */
  async post<T>(path: string, body: object): Promise<T> {
    const request = { method: 'POST', body: JSON.stringify(body), signal: this.#stop.signal };
    return (await fetch(`${this.url}${path}`, request)).json() as Promise<T>;
  }

  say(agent: string, text: string, tone?: LogEntry['tone']): void {
    this.log.push({ id: (this.log.at(-1)?.id ?? 0) + 1, agent, text, tone });
    this.log.splice(0, this.log.length - MOST_ENTRIES);
    this.onChange();
  }

  /** Lets work go on in the background, and logs whatever ends it. */
  begin(work: Promise<unknown>, agent = 'agent'): void {
    const watched = work
      .catch((error: Error) => this.#stop.signal.aborted || this.say(agent, error.message, 'bad'))
      .finally(() => this.#busy.delete(watched));
    this.#busy.add(watched);
  }

  /** Asks, waits, pretends to run the tool and reports. Resolves to whether the call ran. */
  async ask({ agent, ...given }: Call, within: Calls = this.client(agent)): Promise<boolean> {
    const call = { call_id: randomUUID(), ...given };
    const { tool } = call;
    const { state, decision } = await within.submit(call);
    if (state === 'pending') this.say(agent, `${tool}: waits for a person`);
    if (state === 'allowed') this.say(agent, `${tool}: allowed (${decision.reason})`);
    const run = async (args: object) => {
      const values = Object.values(args).map((value) => excerpt(JSON.stringify(value), LONGEST_VALUE));
      this.say(agent, `${tool}: runs with ${values.join(', ')}`);
      await this.rest(PRETEND_WORK_MS);
      return 'completed.';
    };
    const answer = await within.run(call, run, { signal: this.#stop.signal });
    if (!isNotice(answer)) this.say(agent, `${tool}: ${answer}`, 'good');
    else if (['completed', 'verified'].includes(answer.signoff))
      this.say(agent, `${tool}: ${answer.signoff}. ${answer.message}`, 'good');
    else {
      this.say(agent, `${tool}: ${answer.message}`, 'bad');
      return false;
    }
    return true;
  }

  /** Creates a task, which reaches `worker` through `serve`, now and after each resume. */
  startTask(agent: string, request: Omit<TaskRequest, 'task_id'>, worker: Worker): Promise<TaskRecord> {
    const task_id = randomUUID();
    this.#workers.set(task_id, worker);
    return this.client(agent).createTask({ task_id, ...request });
  }

  /** Works on the agent's own tasks, and with `fallback` on those that people give it. */
  async serve(agent: string, fallback: Worker): Promise<void> {
    const client = this.client(agent);
    const { signal } = this.#stop;
    while (!signal.aborted) {
      try {
        for await (const ready of client.readyTasks({ signal })) {
          const worker = this.#workers.get(ready.task_id) ?? fallback;
          this.begin(client.work(ready, this.#narrated(agent, worker)), agent);
        }
      } catch {
        // Its key is revoked, until an admin restores it.
        await this.rest(1_000);
      }
    }
  }

  /** Ends early, with an error, when the task or the playground stops. */
  rest(ms: number, task?: Task): Promise<void> {
    return sleep(ms, undefined, {
      signal: AbortSignal.any([this.#stop.signal, ...(task ? [task.signal] : [])]),
    });
  }

  /** Resolves once no agent has a request open. */
  async stop(): Promise<void> {
    this.#stop.abort();
    while (this.#busy.size > 0) await Promise.all(this.#busy);
  }

  #narrated(agent: string, worker: Worker): Worker {
    return async (task) => {
      const { ref, outcome } = task.record;
      this.say(agent, `takes task ${ref}: ${outcome}`);
      task.signal.addEventListener('abort', () => {
        const { reason } = task.signal;
        if (reason instanceof TaskStopped) this.say(agent, `stops work on ${ref}. ${reason.message}`, 'bad');
      });
      const finish = await worker(task);
      if (!task.signal.aborted) this.say(agent, `finishes task ${ref}`, 'good');
      return finish;
    };
  }
}

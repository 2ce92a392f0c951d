import type { Database } from '../../store/database/index.ts';

/** How long a request may be held, and what ends that early. */
export interface Wait {
  ms: number;
  signal?: WaitSignal | undefined;
}

/** As much of an AbortSignal as a wait needs. */
export interface WaitSignal {
  readonly aborted: boolean;
  addEventListener(type: 'abort', listener: () => void): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

export const topics = {
  call: (ref: string) => `call/${ref}`,
  task: (ref: string) => `task/${ref}`,
  ready: (agent: string) => `ready/${agent}`,
  holds: (agent: string) => `holds/${agent}`,
  readers: (platform: string, conversation = '') => `readers/${platform}/${conversation}`,
  budget: (platform: string) => `budget/${platform}/`,
  pressed: 'pressed/',
  setup: 'setup',
};

/** A NOTIFY payload holds 8,000 bytes. */
const TOPICS_IN_A_HINT = 25;

/** Wakes whoever waits: directly in this process, and by a hint in the others. A hint may be lost. */
export class Signals {
  readonly #database: Database;
  readonly #waiters = new Map<string, Set<() => void>>();
  readonly #observers = new Set<(topic: string) => void>();
  readonly #unsent = new Set<string>();
  #closed = false;

  constructor(database: Database) {
    this.#database = database;
  }

  /** `onGap` runs whenever hints may have been missed. */
  listen(onGap: () => void): Promise<void> {
    const onHint = (payload: string) => {
      for (const topic of payload.split('\n')) this.hear(topic);
    };
    return this.#database.listen(onHint, () => {
      onGap();
      this.#wakeAll();
    });
  }

  /** Observers hear what other processes did, before any waiter wakes. Returns the way to stop. */
  observe(observer: (topic: string) => void): () => void {
    this.#observers.add(observer);
    return () => void this.#observers.delete(observer);
  }

  hear(topic: string): void {
    for (const observer of this.#observers) observer(topic);
    this.#wake(topic);
  }

  /** Only ever after the commit. */
  send(topic: string): void {
    this.#wake(topic);
    if (this.#unsent.size === 0) setImmediate(() => this.#flush());
    this.#unsent.add(topic);
  }

  awaited(): string[] {
    return [...this.#waiters.keys()];
  }

  /** Reads until `done`, again at each signal, and once more when the time is up. */
  async until<T>(
    watched: string[],
    wait: Wait | undefined,
    read: () => Promise<T>,
    done: (value: T) => boolean,
  ): Promise<T> {
    if (!wait?.ms) return read();
    let over = false;
    let wake = () => {};
    const onSignal = () => wake();
    const end = () => {
      over = true;
      wake();
    };
    const timer = setTimeout(end, wait.ms);
    wait.signal?.addEventListener('abort', end);
    for (const topic of watched)
      this.#waiters.set(topic, (this.#waiters.get(topic) ?? new Set()).add(onSignal));
    try {
      for (;;) {
        const last = over || this.#closed || wait.signal?.aborted;
        // Made before the read, so that a signal during the read is not missed.
        const woken = new Promise<void>((resolve) => {
          wake = resolve;
        });
        const value = await read();
        if (last || done(value)) return value;
        await woken;
      }
    } finally {
      clearTimeout(timer);
      wait.signal?.removeEventListener('abort', end);
      for (const topic of watched) {
        const waiters = this.#waiters.get(topic);
        if (waiters?.delete(onSignal) && waiters.size === 0) this.#waiters.delete(topic);
      }
    }
  }

  /** Ends every wait, now and from now on, so that the server can drain. */
  close(): void {
    this.#closed = true;
    this.#wakeAll();
  }

  /** Whether what is sent may be kept in the database for a while. */
  get areStored(): boolean {
    return this.#database.storesHints;
  }

  get draining(): boolean {
    return this.#closed;
  }

  #wake(topic: string): void {
    for (const wake of this.#waiters.get(topic) ?? []) wake();
  }

  #wakeAll(): void {
    for (const topic of this.#waiters.keys()) this.#wake(topic);
  }

  #flush(): void {
    const unsent = [...this.#unsent];
    this.#unsent.clear();
    while (unsent.length > 0) this.#database.notify(unsent.splice(0, TOPICS_IN_A_HINT).join('\n'));
  }
}

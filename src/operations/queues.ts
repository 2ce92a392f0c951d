import PQueue from 'p-queue';
import { isUnavailable } from '../store/database/index.ts';

/**
 * All that an agent makes the database do outside a shared batch waits in one of these, so it holds a
 * connection for each at most. Work in one may wait for a later one, and never for an earlier.
 */
export const queueOf = {
  /** So that a source's backlog is never ahead of an agent's own writes. */
  events: (source: string) => `events/${source}`,
  /** Anyone may start a login, so all of them together hold one connection. */
  logins: 'logins',
  /** Requests that may be slow, such as a recall or a list. */
  requests: (agent: string) => `requests/${agent}`,
  /** Whatever may wait for the fence. */
  writes: (agent: string) => `writes/${agent}`,
  /** Short statements, which a result or a heartbeat may need. */
  lookups: (agent: string) => `lookups/${agent}`,
};

interface Entry {
  queue: PQueue;
  /** The reads that have yet to begin, by name. */
  unstarted: Map<string, Promise<unknown>>;
  outage?: unknown;
}

/** Work under one key runs in order, one piece at a time, and never waits for another key's. */
export class Queues {
  readonly #queues = new Map<string, Entry>();

  /** An outage of the database fails all that was waiting behind, which would each wait out the same. */
  add<T>(key: string, work: () => Promise<T>, priority = 0): Promise<T> {
    const entry = this.#queues.get(key) ?? this.#open(key);
    const { outage } = entry;
    return entry.queue.add(
      async () => {
        if (entry.outage !== outage) throw entry.outage;
        try {
          return await work();
        } catch (error) {
          if (isUnavailable(error)) {
            entry.outage = error;
            entry.unstarted.clear();
          }
          throw error;
        }
      },
      { priority },
    );
  }

  /** Reads of the same `name` that wait together are made once. None gets an answer from before it asked. */
  read<T>(key: string, name: string, work: () => Promise<T>): Promise<T> {
    const unstarted = this.#queues.get(key)?.unstarted;
    const waiting = unstarted?.get(name);
    if (waiting) return waiting as Promise<T>;
    let started = false;
    const read = this.add(key, () => {
      started = true;
      unstarted?.delete(name);
      return work();
    });
    if (!started) unstarted?.set(name, read);
    return read;
  }

  #open(key: string): Entry {
    const entry = { queue: new PQueue({ concurrency: 1 }), unstarted: new Map() };
    this.#queues.set(key, entry);
    entry.queue.once('idle', () => this.#queues.delete(key));
    return entry;
  }
}

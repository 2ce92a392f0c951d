import PQueue from 'p-queue';
import { isUnavailable } from '../store/database/index.ts';

/** Work under one key runs in order, one piece at a time, and never waits for another key's. */
export class Queues {
  readonly #queues = new Map<string, { queue: PQueue; outage?: unknown }>();

  /** An outage of the database fails all that was waiting behind, which would each wait out the same. */
  add<T>(key: string, work: () => Promise<T>): Promise<T> {
    const entry = this.#queues.get(key) ?? this.#open(key);
    const { outage } = entry;
    return entry.queue.add(async () => {
      if (entry.outage !== outage) throw entry.outage;
      try {
        return await work();
      } catch (error) {
        if (isUnavailable(error)) entry.outage = error;
        throw error;
      }
    });
  }

  #open(key: string): { queue: PQueue; outage?: unknown } {
    const entry = { queue: new PQueue({ concurrency: 1 }) };
    this.#queues.set(key, entry);
    entry.queue.once('idle', () => this.#queues.delete(key));
    return entry;
  }
}

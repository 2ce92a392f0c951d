import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { DeliveryError } from '../platform.ts';

/** How long a lane stays shut after a failure that names no time, so that those behind fail fast. */
const REST_MS = 1_000;

/** One kind of send to one conversation. It keeps posts in order, and rests after a failure. */
export class Lane {
  /** The subjects whose post was turned away and has yet to be made. */
  readonly backlog = new Set<string>();
  #shut: { until: number; code: string } | undefined;
  readonly #posts = new PQueue({ concurrency: 1 });

  /** Posts go one at a time, so that they keep their order and a burst meets one refusal, not hundreds. */
  enqueue<T>(work: () => Promise<T>): Promise<T> {
    return this.#posts.add(work);
  }

  async send<T>(request: () => Promise<T>): Promise<T> {
    if (this.#shut && this.#shut.until > performance.now()) throw new DeliveryError('later', this.#shut.code);
    try {
      return await request();
    } catch (error) {
      if (error instanceof DeliveryError && (error.failure === 'later' || error.failure === 'uncertain'))
        this.#shut = { until: performance.now() + (error.retryAfterMs ?? REST_MS), code: error.code };
      throw error;
    }
  }
}

export class Lanes {
  /** A backlog that another replica has since worked off is forgotten with its lane. */
  readonly #lanes = new LRUCache<string, Lane>({ max: 10_000, ttl: 60_000, updateAgeOnGet: true });

  of(...key: string[]): Lane {
    const name = key.join('/');
    const lane = this.#lanes.get(name) ?? new Lane();
    this.#lanes.set(name, lane);
    return lane;
  }
}

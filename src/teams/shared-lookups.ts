import { LRUCache } from 'lru-cache';

interface Lookup<T> {
  result: Promise<T>;
  freshUntil: number;
  forgotten?: boolean;
}

/** A cache in which callers share a lookup that is under way. A failure is not kept. */
export class SharedLookups<T> {
  readonly #lookups = new LRUCache<string, Lookup<T>>({ max: 10_000 });

  constructor(private readonly lifetimeMs: (result: T) => number) {}

  async get(key: string, load: () => Promise<T>): Promise<T> {
    const known = this.#lookups.get(key);
    const lookup = known && known.freshUntil > performance.now() ? known : this.#begin(key, load);
    const result = await lookup.result;
    // A lookup that began before a change may not show it.
    return lookup.forgotten ? this.get(key, load) : result;
  }

  forget(keyPrefix = ''): void {
    for (const [key, lookup] of [...this.#lookups]) {
      if (!key.startsWith(keyPrefix)) continue;
      lookup.forgotten = true;
      this.#lookups.delete(key);
    }
  }

  #begin(key: string, load: () => Promise<T>): Lookup<T> {
    const lookup = { result: load(), freshUntil: Number.POSITIVE_INFINITY };
    lookup.result.then(
      (result) => {
        lookup.freshUntil = performance.now() + this.lifetimeMs(result);
      },
      () => {
        lookup.freshUntil = 0;
      },
    );
    this.#lookups.set(key, lookup);
    return lookup;
  }
}

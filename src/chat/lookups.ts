import { LRUCache } from 'lru-cache';

interface Answer<T> {
  value: T;
  /** It was forgotten while it was being looked up, so it may not show the change. */
  outdated?: boolean;
}

/** Remembers a platform's answers. Callers who ask at once share one request, and a failure is not kept. */
export class Lookups<T, Context = void> {
  readonly #answers: LRUCache<string, Answer<T>, { context: Context }>;

  /** A lifetime of 0 is for ever. */
  constructor(
    private readonly lifetimeMs: number | ((value: T) => number),
    load: (key: string, context: Context) => Promise<T>,
  ) {
    this.#answers = new LRUCache({
      maxSize: 200_000,
      sizeCalculation: () => 1,
      ignoreFetchAbort: true,
      fetchMethod: async (key, _stale, { options, signal, context: { context } }) => {
        const value = await load(key, context);
        options.ttl = this.#lifetimeOf(value);
        return { value, outdated: signal.aborted };
      },
    });
  }

  /** `context` is whatever else the request needs, and makes no difference to its answer. */
  async get(key: string, context: Context): Promise<T> {
    const { value, outdated } = await this.#answers.forceFetch(key, { context: { context } });
    return outdated ? this.get(key, context) : value;
  }

  peek(key: string): T | undefined {
    return this.#answers.peek(key)?.value;
  }

  set(key: string, value: T): void {
    this.#answers.set(key, { value }, { ttl: this.#lifetimeOf(value) });
  }

  /** One key, or all. Whoever is waiting for an answer gets that of a new request. */
  forget(key?: string): void {
    if (key === undefined) this.#answers.clear();
    else this.#answers.delete(key);
  }

  keysInUse(): number {
    this.#answers.purgeStale();
    return this.#answers.size;
  }

  #lifetimeOf(value: T): number {
    return typeof this.lifetimeMs === 'number' ? this.lifetimeMs : this.lifetimeMs(value);
  }
}

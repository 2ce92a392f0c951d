import { LRUCache } from 'lru-cache';

const LONGEST_STRETCH_MS = 60_000;

/** Remembers answers for a while. Callers who ask at once share one request, and a failure is not kept. */
export class Lookups<T> {
  private readonly answers: LRUCache<string, Promise<T>>;

  constructor(
    private readonly ttl: number,
    private readonly load: (key: string) => Promise<T>,
    /** With many keys in use, answers last longer, so that requests come no closer together than this on average. */
    private readonly spacing = 0,
  ) {
    this.answers = new LRUCache({ ttl, maxSize: 200_000, sizeCalculation: () => 1 });
  }

  get(key: string): Promise<T> {
    const known = this.answers.get(key);
    if (known) return known;
    const answer = this.load(key);
    this.answers.set(key, answer, { ttl: this.lifetime() });
    answer.catch(() => this.answers.peek(key) === answer && this.answers.delete(key));
    return answer;
  }

  peek(key: string): Promise<T> | undefined {
    return this.answers.get(key);
  }

  set(key: string, value: T): void {
    this.answers.set(key, Promise.resolve(value));
  }

  /** Whoever asks after this gets a new request, even while an older one is under way. */
  forget(key?: string): void {
    if (key === undefined) this.answers.clear();
    else this.answers.delete(key);
  }

  private lifetime(): number {
    if (this.spacing === 0) return this.ttl;
    this.answers.purgeStale();
    return Math.max(this.ttl, Math.min(this.answers.size * this.spacing, LONGEST_STRETCH_MS));
  }
}

import { LRUCache } from 'lru-cache';
import type { Core } from '../core/core.ts';

/** How often something may be tried in a period, counted by each process for itself. */
export class Throttle {
  readonly #tries = new WeakMap<Core['cache'], LRUCache<string, number[]>>();

  constructor(
    private readonly most: number,
    private readonly periodMs: number,
  ) {}

  /** Counts a try, unless there have been too many. */
  take(core: Core, who: string): boolean {
    const now = core.store.now();
    const tries = this.#of(core);
    const recent = (tries.get(who) ?? []).filter((at) => at > now - this.periodMs);
    if (recent.length < this.most) tries.set(who, [...recent, now]);
    return recent.length < this.most;
  }

  /** The last try was a good one, and does not count. */
  giveBack(core: Core, who: string): void {
    this.#of(core).get(who)?.pop();
  }

  #of({ cache }: Core): LRUCache<string, number[]> {
    const tries = this.#tries.get(cache) ?? new LRUCache({ max: 10_000 });
    this.#tries.set(cache, tries);
    return tries;
  }
}

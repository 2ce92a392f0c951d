import { setImmediate as endOfTurn, setTimeout as sleep } from 'node:timers/promises';

/** How much of one turn of the event loop a sender may use. */
const SLICE_MS = 10;
const LONGEST_REST_MS = 1_000;

/** A tick that is asked for from a microtask comes once no microtask is left. */
const allMicrotasks = () => new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));

/**
 * Keeps any one sender from owning the event loop. It times what each piece of work does before its first
 * wait for I/O, which is where a request is parsed and judged. Past a slice, the sender's others rest as long.
 */
export class Pacer {
  readonly #waiting = new Map<string, (() => void)[]>();
  /** In this turn of the event loop. */
  readonly #spentMs = new Map<string, number>();

  /** At once, unless the sender has work under way or is resting. `work` must not throw. */
  start(sender: string, work: () => void): void {
    const waiting = this.#waiting.get(sender);
    if (waiting) waiting.push(work);
    else void this.#run(sender, [work]);
  }

  async #run(sender: string, waiting: (() => void)[]): Promise<void> {
    this.#waiting.set(sender, waiting);
    for (let work = waiting.shift(); work; work = waiting.shift()) {
      const began = performance.now();
      work();
      await allMicrotasks();
      const spentMs = this.#spend(sender, performance.now() - began);
      if (spentMs < SLICE_MS) continue;
      // A sender that makes one request at a time leaves gaps enough.
      await endOfTurn();
      if (waiting.length > 0) await sleep(Math.min(spentMs, LONGEST_REST_MS));
    }
    this.#waiting.delete(sender);
  }

  #spend(sender: string, ms: number): number {
    if (this.#spentMs.size === 0) setImmediate(() => this.#spentMs.clear());
    const spentMs = (this.#spentMs.get(sender) ?? 0) + ms;
    this.#spentMs.set(sender, spentMs);
    return spentMs;
  }
}

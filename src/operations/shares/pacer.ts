import { performance } from 'node:perf_hooks';
import { setTimeout as after, setImmediate as endOfTurn } from 'node:timers/promises';

/** How much of one turn of the event loop a sender may use. */
const SLICE_MS = 10;
const LONGEST_REST_MS = 1_000;
/** A large text costs more than is timed: it is also read, written and collected as garbage. */
const LARGE_FACTOR = 4;

/** About as long as a request takes, with its commit. */
const GIVE_WAY_MS = 4;

const RESOLVED = Promise.resolve();

let lastRequestAt = Number.NEGATIVE_INFINITY;

/** For long work to await between its pieces. It stands aside for longer if an agent's request has just begun. */
export const giveWay = (): Promise<void> =>
  performance.now() - lastRequestAt < GIVE_WAY_MS ? after(GIVE_WAY_MS) : endOfTurn();

/**
 * Keeps one sender from owning the event loop. It times what each piece of work does before its first wait
 * for I/O, which is where a request is parsed and judged. Past a slice, the sender's other work rests as long.
 * Every request comes through here and every agent has one, so it makes few promises and keeps no closures.
 */
export class Pacer {
  /** Unset while the sender has no work under way and is not resting. */
  #waiting: [work: () => void, large: boolean][] | undefined;
  #turn = -1;
  #spentMs = 0;

  /** At once, unless the sender has work under way or is resting. `work` must not throw. */
  start(work: () => void, large: boolean): void {
    if (this.#waiting) return void this.#waiting.push([work, large]);
    this.#waiting = [];
    this.#run(work, large);
  }

  #run(work: () => void, large: boolean): void {
    const began = performance.now();
    lastRequestAt = began;
    work();
    const charge = () => this.#charge((large ? LARGE_FACTOR : 1) * (performance.now() - began));
    // A tick that a microtask asks for comes once no microtask is left.
    RESOLVED.then(() => process.nextTick(charge));
  }

  #charge(ms: number): void {
    const turn = performance.nodeTiming.uvMetricsInfo.loopCount;
    this.#spentMs = ms + (this.#turn === turn ? this.#spentMs : 0);
    this.#turn = turn;
    if (this.#spentMs < SLICE_MS) this.#next();
    else setImmediate(() => this.#rest());
  }

  /** A sender that makes one request at a time leaves gaps enough. */
  #rest(): void {
    if (this.#waiting?.length) setTimeout(() => this.#next(), Math.min(this.#spentMs, LONGEST_REST_MS));
    else this.#next();
  }

  #next(): void {
    const next = this.#waiting?.shift();
    if (next) this.#run(...next);
    else this.#waiting = undefined;
  }
}

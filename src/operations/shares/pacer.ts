/** How much of one turn of the event loop a sender may use. */
const SLICE_MS = 10;
const LONGEST_REST_MS = 1_000;
/** A large text costs more than is timed: it is also read, written and collected as garbage. */
const LARGE_FACTOR = 4;

const RESOLVED = Promise.resolve();

let turn = 0;
let isWatching = false;

/** A number that changes when this turn of the event loop ends. */
function thisTurn(): number {
  if (!isWatching) setImmediate(endTurn);
  isWatching = true;
  return turn;
}

function endTurn(): void {
  isWatching = false;
  turn++;
}

/**
 * Keeps one sender from owning the event loop. It times what each piece of work does before its first wait
 * for I/O, which is where a request is parsed and judged. Past a slice, the sender's other work rests as long.
 * Every request comes through here, so it uses callbacks where promises would be plainer.
 */
export class Pacer {
  readonly #waiting: [work: () => void, large: boolean][] = [];
  #isBusy = false;
  #began = 0;
  #factor = 1;
  #turn = -1;
  #spentMs = 0;

  /** At once, unless the sender has work under way or is resting. `work` must not throw. */
  start(work: () => void, large: boolean): void {
    if (this.#isBusy) this.#waiting.push([work, large]);
    else this.#run(work, large);
  }

  #run(work: () => void, large: boolean): void {
    this.#factor = large ? LARGE_FACTOR : 1;
    this.#isBusy = true;
    this.#began = performance.now();
    work();
    RESOLVED.then(this.#afterMicrotasks);
  }

  /** A tick that a microtask asks for comes once no microtask is left. */
  readonly #afterMicrotasks = () => process.nextTick(this.#charge);

  readonly #charge = () => {
    if (this.#turn !== thisTurn()) this.#spentMs = 0;
    this.#turn = turn;
    this.#spentMs += this.#factor * (performance.now() - this.#began);
    if (this.#spentMs < SLICE_MS) this.#next();
    else setImmediate(this.#rest);
  };

  /** A sender that makes one request at a time leaves gaps enough. */
  readonly #rest = () => {
    if (this.#waiting.length > 0) setTimeout(this.#next, Math.min(this.#spentMs, LONGEST_REST_MS));
    else this.#next();
  };

  readonly #next = () => {
    const next = this.#waiting.shift();
    if (next) this.#run(...next);
    else this.#isBusy = false;
  };
}

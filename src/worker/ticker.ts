import type { Logger } from 'pino';

/** Something to look at regularly. Every replica does, so it must be safe to do twice at once. */
export interface Sweep {
  name: string;
  everySeconds: number;
  run(): Promise<unknown>;
}

/** Runs each sweep on its own, so that a slow one delays no other and never overlaps itself. */
export class Ticker {
  readonly #underWay = new Map<Sweep, Promise<void>>();
  readonly #failing = new Set<Sweep>();
  #timer: NodeJS.Timeout | undefined;
  #ticks = 0;

  constructor(
    private readonly sweeps: Sweep[],
    private readonly log: Logger,
  ) {}

  start(): void {
    const tick = () => {
      for (const sweep of this.sweeps) if (this.#ticks % sweep.everySeconds === 0) this.#run(sweep);
      this.#ticks++;
    };
    // A timer, because a cron library follows the wall clock: it stalls when that is set back, and blocks the process
    // while it counts the seconds of a jump forward. Deadlines are stored, so a tick that is missed loses nothing.
    this.#timer = setInterval(tick, 1_000);
    tick();
  }

  /** Runs every sweep now, in order, and waits for it. */
  async sweepAll(): Promise<void> {
    for (const sweep of this.sweeps) {
      await this.#underWay.get(sweep);
      await this.#run(sweep);
    }
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all(this.#underWay.values());
  }

  #run(sweep: Sweep): Promise<void> {
    const run = this.#underWay.get(sweep) ?? this.#attempt(sweep).finally(() => this.#underWay.delete(sweep));
    this.#underWay.set(sweep, run);
    return run;
  }

  /** An outage is logged when it starts, not once a second. */
  async #attempt(sweep: Sweep): Promise<void> {
    try {
      await sweep.run();
      this.#failing.delete(sweep);
    } catch (err) {
      if (!this.#failing.has(sweep))
        this.log.error({ err, sweep: sweep.name }, 'A sweep failed and will be tried again');
      this.#failing.add(sweep);
    }
  }
}

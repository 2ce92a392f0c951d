import { setTimeout as after } from 'node:timers/promises';
import type { Core } from '../operations/core/core.ts';
import {
  dueJobs,
  failureOf,
  finishJob,
  type JobHandler,
  type JobOutcome,
  keepJobs,
  type LeasedJob,
  takeJobs,
} from '../operations/outbox.ts';
import { backoffMs, type Job, type JobKind, PRIORITY, REDRAW_DELAY_MS } from '../rules/jobs.ts';
import { isUnavailable } from '../store/database/index.ts';
import { Slots } from './slots.ts';

export type JobHandlers = Partial<Record<JobKind, JobHandler>>;

/** Jobs that fall due close together are taken in one statement. */
const LEAST_POLL_GAP_MS = 50;
const SOON_MS = 2_500;
/** A rate limit seldom asks for more. */
const LONGEST_PLANNED_MS = 65_000;
const RETRY_FINISH_MS = 500;

const keyOf = ({ kind, subject }: Job): string => `${kind}/${subject}`;

/** Runs the jobs table. A job that this process commits starts here without waiting for a tick. */
export class Outbox {
  readonly #running = new Map<string, LeasedJob>();
  readonly #slots = new Slots();
  readonly #work = new Set<Promise<unknown>>();
  /** The moments, in steps of the least gap, at which a poll is planned. */
  readonly #planned = new Map<number, NodeJS.Timeout>();
  #polling = false;
  #pollAgain = false;
  #stopped = false;

  constructor(
    private readonly core: Core,
    private readonly handlers: JobHandlers,
  ) {
    core.onJobs = (jobs) => {
      for (const job of jobs) {
        if (job.first) this.#startCommitted(job);
        else if ((job.delayMs ?? 0) <= SOON_MS) this.#pollIn(job.delayMs ?? 0);
      }
    };
  }

  /** Takes what is due and has room, whoever committed it. */
  async poll(): Promise<void> {
    this.#pollAgain = true;
    if (this.#polling) return;
    this.#polling = true;
    try {
      while (this.#pollAgain && !this.#stopped) {
        this.#pollAgain = false;
        const portions = this.#slots.allot(await dueJobs(this.core));
        if (portions.length === 0) continue;
        try {
          for (const job of await takeJobs(this.core, portions)) {
            if (this.#running.has(keyOf(job))) continue;
            this.#slots.count(job, 1);
            this.#start(job);
          }
        } finally {
          // Another replica may have taken some of them.
          for (const portion of portions) this.#slots.count(portion, -portion.count);
        }
      }
    } finally {
      this.#polling = false;
    }
  }

  async renew(): Promise<void> {
    if (this.#running.size > 0) await keepJobs(this.core, [...this.#running.values()]);
  }

  /** Lets the running jobs end. What is left stays in the table for the next process. */
  async stop(): Promise<void> {
    this.#stopped = true;
    for (const timer of this.#planned.values()) clearTimeout(timer);
    while (this.#work.size > 0) await Promise.allSettled(this.#work);
    // Nothing would wait for a job that began now, or renew its lease.
    this.core.onJobs = () => {};
  }

  #pollIn(delayMs: number): void {
    if (this.#stopped) return;
    const slot =
      delayMs === 0
        ? 0
        : Math.ceil((performance.now() + delayMs + 1) / LEAST_POLL_GAP_MS) * LEAST_POLL_GAP_MS;
    if (this.#planned.has(slot)) return;
    const poll = () => {
      this.#planned.delete(slot);
      this.#track(this.poll());
    };
    this.#planned.set(slot, setTimeout(poll, Math.max(0, slot - performance.now())));
  }

  /** The commit leased it to this process. One that finds no room is handed back to its queue. */
  #startCommitted(committed: Job): void {
    if (this.#running.has(keyOf(committed))) return;
    const job: LeasedJob = {
      priority: PRIORITY.normal,
      version: 1,
      failures: 0,
      persistentFailures: 0,
      dirty: false,
      waitingSince: this.core.store.now(),
      ...committed,
    };
    if (this.#slots.admit(job)) this.#start(job);
    else this.#track(this.#finish(job, { retryInMs: 0, deferred: true }));
  }

  #start(job: LeasedJob): void {
    this.#running.set(keyOf(job), job);
    this.#track(
      this.#run(job).then((outcome) => {
        this.#slots.count(job, -1);
        if (this.#slots.canCatchUp) this.#pollIn(0);
        return this.#finish(job, outcome);
      }),
    );
  }

  #track(work: Promise<unknown>): void {
    const tracked = work.catch((err) =>
      this.core.log.warn({ err }, 'The outbox could not reach the database'),
    );
    this.#work.add(tracked);
    tracked.then(() => this.#work.delete(tracked));
  }

  async #run(job: LeasedJob): Promise<JobOutcome | undefined> {
    try {
      const handle = this.handlers[job.kind];
      return await handle?.(job);
    } catch (err) {
      this.core.log.error({ err, job: keyOf(job), failures: job.failures + 1 }, 'A job failed');
      return { retryInMs: backoffMs(job.failures), dirty: true, ...failureOf(err) };
    }
  }

  /** The outcome may be the only record of a post, so it is held on to through an outage of the database. */
  async #finish(job: LeasedJob, outcome: JobOutcome | undefined): Promise<void> {
    for (;;) {
      this.#running.delete(keyOf(job));
      try {
        if (!(await finishJob(this.core, job, outcome))) return;
        const { retryInMs = REDRAW_DELAY_MS, deferred } = outcome ?? {};
        // It may have been asked for again while it ran. The tick finds a later job soon enough.
        this.#pollIn(Math.min(retryInMs, SOON_MS));
        // But those that wait out a rate limit are timed to come back in order of priority.
        if (deferred && retryInMs < LONGEST_PLANNED_MS) this.#pollIn(retryInMs);
        return;
      } catch (error) {
        if (this.#stopped || !isUnavailable(error)) throw error;
        this.#running.set(keyOf(job), job);
        await after(RETRY_FINISH_MS);
      }
    }
  }
}

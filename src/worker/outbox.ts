import { setTimeout as after } from 'node:timers/promises';
import type { Core } from '../operations/core/core.ts';
import {
  finishJob,
  type JobHandler,
  type JobOutcome,
  keepJobs,
  type LeasedJob,
  takeJobs,
} from '../operations/outbox.ts';
import { backoffMs, type Job, type JobKind, REDRAW_DELAY_MS } from '../rules/jobs.ts';
import { isUnavailable } from '../store/database/index.ts';

export type JobHandlers = Partial<Record<JobKind, JobHandler>>;

const MOST_RUNNING = 1_000;
const MOST_TAKEN_AT_ONCE = 200;
/** Jobs that fall due close together are taken in one statement. */
const LEAST_POLL_GAP_MS = 50;
const SOON_MS = 2_500;
const RETRY_FINISH_MS = 500;

const keyOf = ({ kind, subject }: Job): string => `${kind}/${subject}`;

/** Runs the jobs table. A job that this process commits starts here without waiting for a tick. */
export class Outbox {
  readonly #running = new Map<string, LeasedJob>();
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
        if (job.first)
          this.#start({ ...job, version: 1, failures: 0, dirty: false, createdAt: core.store.now() });
        else this.#pollIn(job.delayMs ?? 0);
      }
    };
  }

  /** Takes what is due, whoever committed it. */
  async poll(): Promise<void> {
    this.#pollAgain = true;
    if (this.#polling) return;
    this.#polling = true;
    try {
      while (this.#pollAgain && !this.#stopped && this.#running.size < MOST_RUNNING) {
        this.#pollAgain = false;
        const jobs = await takeJobs(this.core, MOST_TAKEN_AT_ONCE);
        for (const job of jobs) this.#start(job);
        this.#pollAgain ||= jobs.length === MOST_TAKEN_AT_ONCE;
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
    // The tick finds a later job soon enough.
    if (this.#stopped || delayMs > SOON_MS) return;
    const slot =
      delayMs === 0 ? 0 : Math.ceil((Date.now() + delayMs + 1) / LEAST_POLL_GAP_MS) * LEAST_POLL_GAP_MS;
    if (this.#planned.has(slot)) return;
    const poll = () => {
      this.#planned.delete(slot);
      this.#track(this.poll());
    };
    this.#planned.set(slot, setTimeout(poll, Math.max(0, slot - Date.now())));
  }

  #start(job: LeasedJob): void {
    if (this.#running.has(keyOf(job))) return;
    this.#running.set(keyOf(job), job);
    this.#track(this.#run(job).then((outcome) => this.#finish(job, outcome)));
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
      this.core.log.error(
        { err, job: keyOf(job), failures: job.failures + 1 },
        'A job failed and will be tried again',
      );
      return { retryInMs: backoffMs(job.failures), dirty: true };
    }
  }

  /** The outcome may be the only record of a post, so it is held on to through an outage of the database. */
  async #finish(job: LeasedJob, outcome: JobOutcome | undefined): Promise<void> {
    for (;;) {
      this.#running.delete(keyOf(job));
      try {
        const again = await finishJob(this.core, job, outcome);
        if (again) this.#pollIn(Math.min(outcome?.retryInMs ?? REDRAW_DELAY_MS, SOON_MS));
        else if (this.#pollAgain) this.#pollIn(0);
        return;
      } catch (error) {
        if (this.#stopped || !isUnavailable(error)) throw error;
        this.#running.set(keyOf(job), job);
        await after(RETRY_FINISH_MS);
      }
    }
  }
}

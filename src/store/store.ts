import { randomUUID } from 'node:crypto';
import type { Call } from '../rules/calls/call.ts';
import { batched } from './batched.ts';
import { callReader } from './calls.ts';
import { type Copy, copyReader } from './copies.ts';
import type { Database, Db } from './database/index.ts';
import { type FinishedJob, jobFinisher } from './jobs.ts';
import { commitSteps, type Step } from './steps.ts';

/** The database as one process uses it: its clock, and the hot statements, each prepared once and batched. */
export class Store {
  readonly db: Db;
  /** Owns the jobs that this process leases. */
  readonly processId = randomUUID();
  /** False when a guard failed: the epoch, the call's version or the deadline. */
  readonly commit: (step: Step) => Promise<boolean>;
  readonly call: (ref: string) => Promise<Call | undefined>;
  readonly copiesOf: (subject: string) => Promise<Copy[]>;
  /** True when the job remains, to run again. */
  readonly finishJob: (job: FinishedJob) => Promise<boolean>;
  #clockOffset = 0;

  constructor(readonly database: Database) {
    this.db = database.db;
    const prepared = database.prepare('select write_steps($1, $2, $3, $4, $5, $6, $7, $8)');
    this.commit = batched((steps) =>
      commitSteps(steps, (...parameters) => prepared(...parameters, this.processId)),
    );
    this.call = batched(callReader(database));
    this.copiesOf = batched(copyReader(database));
    this.finishJob = batched(jobFinisher(database, this.processId));
  }

  /** The database's time, never ahead of it by more than the two clocks have drifted since the last read. */
  now(): number {
    return Date.now() + this.#clockOffset;
  }

  setClock(databaseNow: number): void {
    this.#clockOffset = databaseNow - Date.now();
  }
}

import { randomUUID } from 'node:crypto';
import type { Copy } from '../rules/copy.ts';
import { epochReader } from './agent-state.ts';
import type { Write, WriteOutcome } from './batch.ts';
import { batchWriter } from './batch.ts';
import { batched } from './batched.ts';
import { type BatchedCall, callReader } from './calls.ts';
import { copyReader } from './copies.ts';
import type { Connections, Database } from './database/index.ts';
import type { FinishedJob, JobLeases } from './jobs.ts';
import { jobFinisher, jobLeases } from './jobs.ts';

/** The database as one process uses it: its clock, and the hot statements, each prepared once and batched. */
export interface Store extends Connections {
  readonly database: Database;
  /** Owns the jobs that this process leases. */
  readonly processId: string;
  /** For `commit` alone. */
  write(write: Write): Promise<WriteOutcome>;
  call(ref: string): Promise<BatchedCall>;
  epoch(agent: string): Promise<number | null>;
  copiesOf(subject: string): Promise<Copy[]>;
  readonly jobs: JobLeases;
  /** True when the job remains, to run again. */
  finishJob(job: FinishedJob): Promise<boolean>;
  /** The database's time, never ahead of it by more than the two clocks have drifted since the last read. */
  now(): number;
  setClock(databaseNow: number): void;
}

export function createStore(database: Database): Store {
  const processId = randomUUID();
  // Counted on the monotonic clock, so that setting this machine's wall clock changes nothing.
  let clockOffset = Date.now() - performance.now();
  return {
    database,
    db: database.db,
    transaction: database.transaction,
    processId,
    write: batchWriter(database, processId),
    call: batched(callReader(database)),
    epoch: batched(epochReader(database)),
    copiesOf: batched(copyReader(database)),
    jobs: jobLeases(database, processId),
    finishJob: batched(jobFinisher(database, processId)),
    now: () => Math.floor(performance.now() + clockOffset),
    setClock(databaseNow) {
      clockOffset = databaseNow - performance.now();
    },
  };
}

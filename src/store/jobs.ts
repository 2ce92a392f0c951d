import { sql } from 'drizzle-orm';
import type { LedgerEvent } from '../rules/changes.ts';
import type { Copy } from '../rules/copy.ts';
import type { Job } from '../rules/jobs.ts';
import type { Database, Db } from './database/index.ts';
import { compare } from './sql.ts';
import { jobs } from './tables/outbox.ts';

export interface LeasedJob extends Job {
  version: number;
  /** Tells this run from others. A job that starts where it was committed has none. */
  lease?: number;
  /** How many runs in a row have failed. */
  failures: number;
  /** An earlier run was cut short or ended in doubt, so its effect may have happened. */
  dirty: boolean;
  createdAt: number;
}

/** What a run leaves behind. It is stored in the statement that ends the run. */
export interface JobOutcome {
  retryInMs?: number | undefined;
  /** The run's effect may have happened. */
  dirty?: boolean | undefined;
  /** It is only waiting its turn, which is no failure. */
  deferred?: boolean | undefined;
  copies?: Copy[];
  /** The subject's messages are final, and its next drawing is a new message. */
  retire?: boolean | undefined;
  events?: LedgerEvent[];
}

export interface FinishedJob extends JobOutcome {
  job: LeasedJob;
}

/** Leases the jobs that are due, or whose owner has gone quiet. */
export async function leaseJobs(db: Db, owner: string, limit: number): Promise<LeasedJob[]> {
  const [row] = await db
    .select({ leased: sql<string>`lease_jobs` })
    .from(sql`lease_jobs(${owner}, ${limit})`);
  return JSON.parse(row?.leased ?? '[]');
}

export async function renewJobs(db: Db, owner: string, running: Job[]): Promise<void> {
  const keys = JSON.stringify(running.map(({ kind, subject }) => ({ kind, subject })));
  await db.execute(sql`select renew_jobs(${owner}, ${keys})`);
}

/** Only for a database that no other process can have open. */
export async function freeAllJobs(db: Db): Promise<void> {
  await db.update(jobs).set({ runAt: 0 }).where(sql`${jobs.owner} is not null`);
}

export function jobFinisher(
  database: Database,
  owner: string,
): (finished: FinishedJob[]) => Promise<boolean[]> {
  const finish = database.prepare('select finish_jobs($1, $2, $3, $4)');
  return async (finished) => {
    const rows = finished
      .map(({ job: { kind, subject, version, lease = 0 }, retryInMs, dirty, deferred, retire }, place) => {
        return {
          place,
          kind,
          subject,
          version,
          lease,
          retryInMs: retryInMs && Math.ceil(retryInMs),
          dirty,
          deferred,
          retire,
        };
      })
      .sort((one, other) => compare(one.kind, other.kind) || compare(one.subject, other.subject));
    const copies = finished.flatMap((one) => one.copies ?? []);
    const events = finished.flatMap((one) => one.events ?? []);
    const answer = await finish(JSON.stringify(rows), JSON.stringify(copies), JSON.stringify(events), owner);
    const remaining = new Set<number>(JSON.parse(answer ?? '[]'));
    return finished.map((_, place) => remaining.has(place));
  };
}

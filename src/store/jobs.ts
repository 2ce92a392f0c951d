import { and, eq, isNull, sql } from 'drizzle-orm';
import type { LedgerEvent } from '../rules/changes.ts';
import type { Copy } from '../rules/copy.ts';
import type { Job, JobKind, JobQueue, Portion, Priority } from '../rules/jobs.ts';
import type { Database, Db } from './database/index.ts';
import { compare, isAmong } from './sql.ts';
import { jobs } from './tables/outbox.ts';

export interface LeasedJob extends Job {
  priority: Priority;
  version: number;
  /** Tells this run from others. A job that starts where it was committed has none. */
  lease?: number;
  /** How many runs in a row have failed. */
  failures: number;
  /** How many of the latest of those were `persistent`. */
  persistentFailures: number;
  /** An earlier run was cut short or ended in doubt, so its effect may have happened. */
  dirty: boolean;
  /** When it first fell due, or last ended well if it has been asked for since. */
  waitingSince: number;
}

/** What a run leaves behind. It is stored in the statement that ends the run. */
export interface JobOutcome {
  retryInMs?: number | undefined;
  /** The run's effect may have happened. */
  dirty?: boolean | undefined;
  /** It is only waiting its turn, which is no failure. */
  deferred?: boolean | undefined;
  /** A code for what went wrong. It holds nothing that was written. */
  error?: string | undefined;
  /** It is no outage and no rate limit, so waiting is unlikely to mend it. */
  persistent?: boolean | undefined;
  /** That was its last attempt. It is kept for an operator, and has no `retryInMs`. */
  failed?: boolean | undefined;
  copies?: Copy[];
  /** The subject's messages are final, and its next drawing is a new message. */
  retire?: boolean | undefined;
  events?: LedgerEvent[];
}

export interface FinishedJob extends JobOutcome {
  job: LeasedJob;
  persistentFailures: number;
}

/** A process's hold on the jobs table. The statements are prepared, so they wait for no connection that an agent can use. */
export interface JobLeases {
  /** How many jobs in each queue are due, or have an owner that has gone quiet. It counts to `most`. */
  due(most: number): Promise<Portion[]>;
  take(portions: Portion[]): Promise<LeasedJob[]>;
  renew(running: Job[]): Promise<void>;
}

export function jobLeases(database: Database, owner: string): JobLeases {
  const due = database.prepare('select due_jobs($1::text::int)');
  const take = database.prepare('select lease_jobs($1, $2)');
  const renew = database.prepare('select renew_jobs($1, $2)');
  return {
    due: async (most) => JSON.parse((await due(String(most))) ?? '[]'),
    take: async (portions) => JSON.parse((await take(owner, JSON.stringify(portions))) ?? '[]'),
    async renew(running) {
      await renew(owner, JSON.stringify(running.map(({ kind, subject }) => ({ kind, subject }))));
    },
  };
}

/** Only for a database that no other process can have open. */
export async function freeAllJobs(db: Db): Promise<void> {
  await db.update(jobs).set({ runAt: 0 }).where(sql`${jobs.owner} is not null`);
}

export interface JobFilter {
  kind?: JobKind | undefined;
  agent?: string | undefined;
}

export const failedJobs = (db: Db, { kind, agent }: JobFilter): Promise<(Job & JobQueue)[]> =>
  db
    .select({ kind: jobs.kind, subject: jobs.subject, agent: jobs.agent, priority: jobs.priority })
    .from(jobs)
    .where(
      and(
        isNull(jobs.runAt),
        kind && eq(jobs.kind, kind),
        agent === undefined ? undefined : eq(jobs.agent, agent),
      ),
    );

/** Leaves any that has been asked for again meanwhile. */
export async function deleteFailedJobs(db: Db, kind: JobKind, subjects: string[]): Promise<void> {
  await db.delete(jobs).where(and(isNull(jobs.runAt), eq(jobs.kind, kind), isAmong(jobs.subject, subjects)));
}

export function jobFinisher(
  database: Database,
  owner: string,
): (finished: FinishedJob[]) => Promise<boolean[]> {
  const finish = database.prepare('select finish_jobs($1, $2, $3, $4)');
  return async (finished) => {
    const rows = finished
      .map(({ job, retryInMs, failed, persistentFailures, error, dirty, deferred, retire }, place) => {
        const { kind, subject, agent, priority, version, lease = 0, waitingSince } = job;
        return {
          place,
          kind,
          subject,
          agent,
          priority,
          version,
          lease,
          waitingSince,
          retryInMs: retryInMs && Math.ceil(retryInMs),
          failed,
          persistentFailures,
          error,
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

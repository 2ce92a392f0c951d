import { count, min, sql } from 'drizzle-orm';
import type { Db } from './database/index.ts';
import { isAmong, NOW } from './sql.ts';
import { calls } from './tables/calls.ts';
import { jobs } from './tables/outbox.ts';

/** Reads only the partial index's calls, however many have finished. */
export const openCallCounts = (db: Db) =>
  db
    .select({ agent: calls.agent, state: calls.state, count: count(), oldest: min(calls.createdAt) })
    .from(calls)
    .where(sql`${calls.open}`)
    .groupBy(calls.agent, calls.state);

export const jobCounts = (db: Db) =>
  db
    .select({
      kind: jobs.kind,
      count: count(),
      failing: sql`count(*) filter (where ${jobs.failures} > 0)`.mapWith(Number),
      overdueMs: sql`greatest(0, ${NOW} - min(${jobs.runAt}))`.mapWith(Number),
    })
    .from(jobs)
    .groupBy(jobs.kind);

export async function submissionTimes(db: Db, refs: string[]): Promise<Map<string, number>> {
  const rows = await db
    .select({ ref: calls.ref, at: calls.createdAt })
    .from(calls)
    .where(isAmong(calls.ref, refs));
  return new Map(rows.map(({ ref, at }) => [ref, at]));
}

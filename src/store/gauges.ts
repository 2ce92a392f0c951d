import { type AnyColumn, count, min, sql } from 'drizzle-orm';
import type { Db } from './database/index.ts';
import { isAmong, NOW } from './sql.ts';
import { calls } from './tables/calls.ts';
import { jobs } from './tables/outbox.ts';

/** Figures go by the entry in the config, since a series for each of its users would be thousands. */
const entryIn = (agent: AnyColumn) => sql<string>`split_part(${agent}, '@', 1)`;

/** Reads only the partial index's calls, however many have finished. */
export const openCallCounts = (db: Db) =>
  db
    .select({ agent: entryIn(calls.agent), state: calls.state, count: count(), oldest: min(calls.createdAt) })
    .from(calls)
    .where(sql`${calls.open}`)
    .groupBy(entryIn(calls.agent), calls.state);

const IS_OPEN = sql`${jobs.runAt} is not null`;

export const jobCounts = (db: Db) =>
  db
    .select({
      kind: jobs.kind,
      agent: jobs.agent,
      open: count(jobs.runAt),
      retrying: sql`count(*) filter (where ${IS_OPEN} and ${jobs.failures} > 0)`.mapWith(Number),
      failed: sql`count(*) - count(${jobs.runAt})`.mapWith(Number),
      overdueMs: sql`greatest(0, ${NOW} - min(${jobs.runAt}))`.mapWith(Number),
      ageMs: sql`greatest(0, ${NOW} - min(${jobs.waitingSince}) filter (where ${IS_OPEN}))`.mapWith(Number),
      errors: sql`coalesce(string_agg(distinct ${jobs.lastError}, E'\\n'), '')`.mapWith((codes: string) =>
        codes.split('\n').filter(Boolean),
      ),
    })
    .from(jobs)
    .groupBy(jobs.kind, jobs.agent)
    .orderBy(jobs.kind, jobs.agent);

export async function submissionTimes(db: Db, refs: string[]): Promise<Map<string, number>> {
  const rows = await db
    .select({ ref: calls.ref, at: calls.createdAt })
    .from(calls)
    .where(isAmong(calls.ref, refs));
  return new Map(rows.map(({ ref, at }) => [ref, at]));
}

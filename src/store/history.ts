import { and, asc, desc, eq, gt, isNull, lt, or, sql } from 'drizzle-orm';
import type { StoredEvent } from '../rules/audit/seal.ts';
import type { Db } from './database/index.ts';
import { isAmong } from './sql.ts';
import { calls } from './tables/calls.ts';
import { events, IS_WIDE_HOLD } from './tables/ledger.ts';

/** The placing and lifting of holds on everything, these agents and their environments, oldest first. */
export const wideHoldEvents = (db: Db, agents: string[], after: number): Promise<StoredEvent[]> =>
  db
    .select()
    .from(events)
    .where(and(IS_WIDE_HOLD, gt(events.seq, after), or(isNull(events.agent), isAmong(events.agent, agents))))
    .orderBy(asc(events.seq));

/** Newest first. */
export const latestEventsOf = (
  db: Db,
  task: string,
  limit: number,
  before?: number,
): Promise<StoredEvent[]> =>
  db
    .select()
    .from(events)
    .where(and(eq(events.task, task), before === undefined ? undefined : lt(events.seq, before)))
    .orderBy(desc(events.seq))
    .limit(limit);

/** The name in the config of each call's tool. */
export async function toolNamesOf(db: Db, refs: string[]): Promise<Map<string, string | null>> {
  const rows = await db
    .select({ ref: calls.ref, tool: sql<string | null>`${calls.terms}->'tool'->>'name'` })
    .from(calls)
    .where(isAmong(calls.ref, refs));
  return new Map(rows.map(({ ref, tool }) => [ref, tool]));
}

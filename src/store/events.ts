import { and, asc, desc, eq, sql } from 'drizzle-orm';
import type { LedgerEvent } from '../rules/changes.ts';
import type { Db } from './database/index.ts';
import { events } from './tables/ledger.ts';

/** What starts and stops a task's clocks: its own events, its holds, and its calls' waits for people. */
export const milestonesOf = (db: Db, task: string): Promise<LedgerEvent[]> =>
  db
    .select()
    .from(events)
    .where(
      and(
        eq(events.task, task),
        sql`(${events.call} is null or ${events.type} = 'call.pending' or ${events.data}->>'was' = 'pending')`,
      ),
    )
    .orderBy(asc(events.seq));

/** Newest first. */
export const latestEventsOf = (db: Db, task: string, skip: number, limit: number): Promise<LedgerEvent[]> =>
  db.select().from(events).where(eq(events.task, task)).orderBy(desc(events.seq)).offset(skip).limit(limit);

import { and, asc, eq, gt, gte, lt, lte, min, not, sql } from 'drizzle-orm';
import type { StoredEvent } from '../rules/audit/seal.ts';
import { type Db, rowsOf } from './database/index.ts';
import { isAmong } from './sql.ts';
import { events } from './tables/ledger.ts';

const EVENTS_IN_A_PAGE = 1_000;
/** How far one statement looks for events that no index leads to. It stays well within its time limit. */
const SCANNED_AT_A_TIME = 100_000;
export const BEFORE_ALL_EVENTS = Number.MIN_SAFE_INTEGER;

/** What starts and stops a task's clocks: its own events, its holds, and its calls' waits for people. */
const IS_MILESTONE = sql`(${events.call} is null or ${events.type} = 'call.pending' or ${events.data}->>'was' = 'pending')`;
/** These move no clock, and a long conversation has thousands. */
const IS_TALK = sql`${events.type} in ('task.told', 'message.received', 'message.posted')`;

export const milestonesOf = (db: Db, ...tasks: string[]): Promise<StoredEvent[]> =>
  db
    .select()
    .from(events)
    .where(and(isAmong(events.task, tasks), IS_MILESTONE, not(IS_TALK)))
    .orderBy(asc(events.seq));

/** One page, oldest first. Every event passes through here, so it skips Drizzle's mapping of rows. */
export const eventsBetween = (db: Db, after: number, through: number): Promise<StoredEvent[]> =>
  rowsOf(
    db,
    sql`select * from events where seq > ${after} and seq <= ${through} order by seq limit ${EVENTS_IN_A_PAGE}`,
  );

export interface EventFilter {
  from?: number | undefined;
  until?: number | undefined;
  agent?: string | undefined;
  task?: string | undefined;
  call?: string | undefined;
}

/** Pages of the events that match, oldest first. */
export async function* eventsMatching(
  db: Db,
  after: number,
  { from, until, agent, task, call }: EventFilter,
): AsyncGenerator<StoredEvent[]> {
  const matches = and(
    from === undefined ? undefined : gte(events.at, from),
    until === undefined ? undefined : lt(events.at, until),
    agent === undefined ? undefined : sql`${agent} in (${events.agent}, split_part(${events.agent}, '@', 1))`,
    task === undefined ? undefined : eq(events.task, task),
    call === undefined ? undefined : eq(events.call, call),
  );
  for (let cursor = after; ; ) {
    const [next] = await db
      .select({ seq: min(events.seq) })
      .from(events)
      .where(gt(events.seq, cursor));
    if (typeof next?.seq !== 'number') return;
    const through = next.seq + SCANNED_AT_A_TIME;
    const page = await db
      .select()
      .from(events)
      .where(and(gt(events.seq, cursor), lte(events.seq, through), matches))
      .orderBy(asc(events.seq))
      .limit(EVENTS_IN_A_PAGE);
    yield page;
    cursor = page[EVENTS_IN_A_PAGE - 1]?.seq ?? through;
  }
}

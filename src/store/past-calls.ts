import { and, asc, eq, gt, min, sql } from 'drizzle-orm';
import type { Call } from '../rules/calls/call.ts';
import type { Intent } from '../rules/tasks/task.ts';
import { LIMITS } from '../wire/primitives.ts';
import { findCall } from './calls.ts';
import { type Db, rowsOf } from './database/index.ts';
import { isAmong } from './sql.ts';
import { events } from './tables/ledger.ts';
import { intents } from './tables/tasks.ts';

const CALLS_IN_A_PAGE = 400;
const SCANNED_AT_A_TIME = 50_000;

export interface PastFilter {
  from: number | undefined;
  until: number | undefined;
  agents: string[] | undefined;
  /** Only the calls that were denied or superseded, in the order in which that happened. */
  refused: boolean;
}

/** With the place of its event. Its JSON is still text, so that the reader can parse a few at a time. */
export interface PastRow
  extends Pick<
    Call,
    'ref' | 'agent' | 'task' | 'state' | 'version' | 'createdEpoch' | 'createdAt' | 'changedAt'
  > {
  seq: number;
  terms: string;
  /** Both are null for a large call, which is to be read alone. */
  document: string | null;
  progress: string | null;
}

export async function callIn(db: Db, row: PastRow): Promise<Call | undefined> {
  const { ref, agent, task, state, version, createdEpoch, createdAt, changedAt, terms, document, progress } =
    row;
  if (document === null || progress === null) return findCall(db, ref);
  return {
    ref,
    agent,
    task,
    state,
    version,
    createdEpoch,
    createdAt,
    changedAt,
    terms: JSON.parse(terms),
    document: JSON.parse(document),
    progress: JSON.parse(progress),
  };
}

const IS_FIRST = sql`type in ('call.allowed', 'call.running', 'call.pending', 'call.denied', 'call.handed_off')
  and data->>'mode' is not null`;

/** The next page of calls, and where the one after it starts. The ledger orders them, since `calls` has no index by time. */
export async function pastCalls(
  db: Db,
  after: number,
  last: number,
  { from, until, agents, refused }: PastFilter,
): Promise<{ rows: PastRow[]; next: number }> {
  const through = Math.min(after + SCANNED_AT_A_TIME, last);
  const matches = and(
    refused ? sql`type in ('call.denied', 'call.superseded')` : IS_FIRST,
    from === undefined ? undefined : sql`at >= ${from}`,
    until === undefined ? undefined : sql`at < ${until}`,
    agents && isAmong(events.agent, agents),
  );
  const isSmall = sql`octet_length(document::text) + octet_length(progress::text) <= ${LIMITS.smallBytes}`;
  const rows = await rowsOf<PastRow>(
    db,
    sql`select seq, stored.* from (
          select seq, call from events where seq > ${after} and seq <= ${through} and ${matches}
          order by seq limit ${CALLS_IN_A_PAGE}
        ) page, lateral (
          select ref, agent, task, state, version, created_epoch as "createdEpoch",
            created_at as "createdAt", changed_at as "changedAt", terms::text,
            case when ${isSmall} then document::text end as document, case when ${isSmall} then progress::text end as progress
          from calls where ref = page.call offset 0
        ) stored order by seq`,
  );
  const full = rows[CALLS_IN_A_PAGE - 1];
  if (full) return { rows, next: full.seq };
  // Sequence numbers have gaps, some of them wide.
  const [later] = await db
    .select({ seq: min(events.seq) })
    .from(events)
    .where(gt(events.seq, through));
  return { rows, next: typeof later?.seq === 'number' ? later.seq - 1 : last };
}

/** A task's earlier intents, oldest first, each with the place in the ledger at which it was replaced. */
export async function earlierIntents(db: Db, task: string): Promise<{ intent: Intent; until: number }[]> {
  return db
    .select({ intent: intents.intent, until: events.seq })
    .from(events)
    .innerJoin(
      intents,
      and(eq(intents.task, task), eq(intents.version, sql`(${events.data}->>'version')::int - 1`)),
    )
    .where(and(eq(events.task, task), eq(events.type, 'task.revised')))
    .orderBy(asc(events.seq));
}

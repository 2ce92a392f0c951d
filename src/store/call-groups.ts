import { and, asc, eq, type SQL, sql } from 'drizzle-orm';
import type { CallHead } from '../rules/calls/call.ts';
import { cursorOf, type Group } from '../rules/groups.ts';
import { headColumns, isOpenAmong, OPEN_STATES, type OpenCalls, openCalls } from './calls.ts';
import { callIsNotCutOff } from './cutoffs.ts';
import type { Db } from './database/index.ts';
import { cursorAt, isAmong, refAt } from './sql.ts';
import { calls } from './tables/calls.ts';

/** The calls that meet any of these conditions. It is one statement, so each `oldest` is as it was when counted. */
function groupsOf(db: Db, ...conditions: (SQL | undefined)[]): Promise<Group<CallHead>[]> {
  const counts = conditions.map(
    (condition) => sql`
      select likeness, count(*) as count, ${refAt(cursorAt('min', calls))} as ref
      from calls where ${condition} group by 1`,
  );
  return db
    .select({
      likeness: sql<string>`alike.likeness`,
      count: sql`alike.count`.mapWith(Number),
      oldest: headColumns,
    })
    .from(calls)
    .innerJoin(sql`(${sql.join(counts, sql` union all `)}) as alike`, sql`alike.ref = ${calls.ref}`)
    .orderBy(asc(calls.createdAt), asc(calls.ref));
}

/** The group with the oldest call comes first. */
export const openCallGroups = (db: Db, filter: OpenCalls) => groupsOf(db, isOpenAmong(filter));

/** What a control closed at that time, whether or not its job has reached them. It may cover fewer: see `because`. */
export function closedCallGroups(
  db: Db,
  at: number,
  filter: { agents: readonly string[]; tasks?: readonly string[] },
) {
  const { agents, tasks } = filter;
  const reached = and(
    sql`${calls.state} = 'cancelled'`,
    isAmong(calls.agent, agents),
    eq(calls.changedAt, at),
    tasks && isAmong(calls.task, tasks),
  );
  const unreached = and(
    sql`exists (select from cutoffs where at = ${at})`,
    isOpenAmong({ ...filter, states: ['pending', 'allowed'], cutOffToo: true }),
    sql`exists (select from cutoffs where at = ${at} and agent = calls.agent and epoch >= calls.created_epoch)`,
    callIsNotCutOff(at),
  );
  return groupsOf(db, reached, unreached);
}

/** Narrows a filter to these groups, in terms that an index can serve. */
export const inGroups = (
  groups: readonly { likeness: string; agent: string; state: CallHead['state'] }[],
) => ({
  agents: [...new Set(groups.map(({ agent }) => agent))],
  states: OPEN_STATES.filter((state) => groups.some((group) => group.state === state)),
  like: groups.map(({ likeness }) => likeness),
});

/**
 * The calls of the wanted groups a page at a time, each of one agent. It names the groups to leave out, so a call
 * that changes meanwhile is not passed over for being in a new one.
 */
export async function* pagesOfCalls(
  db: Db,
  filter: OpenCalls,
  isWanted: (call: CallHead) => boolean,
  size: number,
): AsyncGenerator<{ agent: string; calls: CallHead[] }> {
  const groups = await openCallGroups(db, filter);
  const wanted = new Set(groups.filter(({ oldest }) => isWanted(oldest)));
  const unlike = groups.filter((group) => !wanted.has(group)).map(({ likeness }) => likeness);
  const queues = new Map(
    [...wanted].map(({ oldest: { agent, state } }) => [
      `${agent} ${state}`,
      { agents: [agent], states: [state] },
    ]),
  );
  for (const queue of queues.values()) {
    for (let after = '', full = true; full; ) {
      const page = await openCalls(db, { ...filter, ...queue, unlike, after }, size);
      const last = page.at(-1);
      if (!last) break;
      [after, full] = [cursorOf(last), page.length === size];
      yield { agent: last.agent, calls: page };
    }
  }
}

export const countCalls = (db: Db, filter: OpenCalls): Promise<number> =>
  db.$count(calls, isOpenAmong(filter));

/** The `cursorOf` the newest of these calls. Empty if there is none. */
export async function newestCall(db: Db, filter: OpenCalls): Promise<string> {
  const [row] = await db
    .select({ cursor: cursorAt('max', calls) })
    .from(calls)
    .where(isOpenAmong(filter));
  return row?.cursor ?? '';
}

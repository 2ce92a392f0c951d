import { and, asc, desc, eq, getTableColumns, inArray, isNull, lte, ne, sql } from 'drizzle-orm';
import type { Call } from '../rules/calls/call.ts';
import type { CallState } from '../wire/calls.ts';
import type { Database, Db } from './database/index.ts';
import { isAmong } from './sql.ts';
import { calls } from './tables/calls.ts';

const { open: _open, deadline: _deadline, ...columns } = getTableColumns(calls);

export const selectCalls = (db: Db) => db.select(columns).from(calls);

export function callReader(database: Database): (refs: string[]) => Promise<(Call | undefined)[]> {
  const read = database.prepare('select read_calls($1)');
  return async (refs) =>
    JSON.parse((await read(JSON.stringify(refs))) ?? '[]').map((call: Call | null) => call ?? undefined);
}

export async function findCall(db: Db, ref: string): Promise<Call | undefined> {
  const [call] = await selectCalls(db).where(eq(calls.ref, ref));
  return call;
}

export interface OpenCalls {
  agents?: readonly string[];
  tasks?: readonly string[] | null;
  state?: CallState;
}

const isOpenAmong = ({ agents, tasks, state }: OpenCalls) =>
  and(
    sql`${calls.open}`,
    agents && isAmong(calls.agent, agents),
    tasks === null ? isNull(calls.task) : tasks && isAmong(calls.task, tasks),
    state && eq(calls.state, state),
  );

/** Oldest first. With `tasks: null`, those that belong to no task. */
export const openCalls = (db: Db, filter: OpenCalls): Promise<Call[]> =>
  selectCalls(db).where(isOpenAmong(filter)).orderBy(asc(calls.createdAt), asc(calls.ref));

/** The same without their arguments and results, for whatever only lists, counts or closes them. */
export const openCallOutlines = (db: Db, filter: OpenCalls): Promise<Omit<Call, 'document'>[]> => {
  const { document: _, ...outline } = columns;
  return db
    .select(outline)
    .from(calls)
    .where(isOpenAmong(filter))
    .orderBy(asc(calls.createdAt), asc(calls.ref));
};

export const dueCalls = (db: Db, now: number, limit: number): Promise<Pick<Call, 'ref' | 'agent'>[]> =>
  db
    .select({ ref: calls.ref, agent: calls.agent })
    .from(calls)
    .where(lte(calls.deadline, now))
    .orderBy(calls.deadline)
    .limit(limit);

export async function noLongerPending(db: Db, refs: string[]): Promise<string[]> {
  const rows = await db
    .select({ ref: calls.ref })
    .from(calls)
    .where(and(isAmong(calls.ref, refs), ne(calls.state, 'pending')));
  return rows.map(({ ref }) => ref);
}

export async function verifiedToolsOf(db: Db, task: string): Promise<string[]> {
  const rows = await db
    .selectDistinct({ tool: sql<string>`${calls.document}->>'tool'` })
    .from(calls)
    .where(and(eq(calls.task, task), eq(calls.state, 'verified')));
  return rows.map(({ tool }) => tool);
}

/** An agent's verified calls, newest first, with this credential if one is named. */
export const verifiedCalls = (
  db: Db,
  agents: string[],
  credential: string | undefined,
  limit: number,
): Promise<Call[]> =>
  selectCalls(db)
    .where(
      and(
        sql`${calls.state} = 'verified'`,
        inArray(calls.agent, agents),
        credential === undefined ? undefined : sql`${calls.terms}->'tool'->>'credential' = ${credential}`,
      ),
    )
    .orderBy(desc(calls.changedAt))
    .limit(limit);

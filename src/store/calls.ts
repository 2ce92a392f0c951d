import { and, asc, desc, eq, getTableColumns, gt, isNull, lte, ne, sql } from 'drizzle-orm';
import { toSnakeCase } from 'drizzle-orm/casing';
import type { Call, CallHead } from '../rules/calls/call.ts';
import type { Activity } from '../rules/tasks/record.ts';
import type { CallState } from '../wire/calls.ts';
import type { Database, Db } from './database/index.ts';
import { isAmong, refsOf } from './sql.ts';
import { calls } from './tables/calls.ts';

const { open: _open, deadline: _deadline, ...columns } = getTableColumns(calls);
const { document: _document, ...headColumns } = columns;

export const selectCalls = (db: Db) => db.select(columns).from(calls);

/** Drizzle's name for each column that a `Call` has, with the table's. */
const NAMES = Object.keys(columns).map((key) => [key, toSnakeCase(key)] as const);

/** Of a large call, only whose it is. */
export type BatchedCall = Call | Pick<Call, 'agent'> | undefined;

export function callReader(database: Database): (refs: string[]) => Promise<BatchedCall[]> {
  const read = database.prepare('select read_calls($1)');
  const callOf = (row: Record<string, unknown> | null) =>
    row?.ref ? Object.fromEntries(NAMES.map(([key, name]) => [key, row[name]])) : (row ?? undefined);
  return async (refs) => JSON.parse((await read(JSON.stringify(refs))) ?? '[]').map(callOf);
}

export async function findCall(db: Db, ref: string): Promise<Call | undefined> {
  const [call] = await selectCalls(db).where(eq(calls.ref, ref));
  return call;
}

/** These calls whole, oldest first. */
export const findCalls = async (db: Db, heads: Pick<Call, 'ref'>[]): Promise<Call[]> =>
  heads.length === 0
    ? []
    : selectCalls(db)
        .where(isAmong(calls.ref, refsOf(heads)))
        .orderBy(asc(calls.createdAt));

export interface OpenCalls {
  agents?: readonly string[];
  tasks?: readonly string[] | null;
  state?: CallState;
  /** Only those that are past running: in doubt, or being read back. */
  reported?: true;
}

const isOpenAmong = ({ agents, tasks, state, reported }: OpenCalls) =>
  and(
    sql`${calls.open}`,
    agents && isAmong(calls.agent, agents),
    tasks === null ? isNull(calls.task) : tasks && isAmong(calls.task, tasks),
    state && eq(calls.state, state),
    reported && sql`${calls.state} in ('unknown', 'completed')`,
  );

/** Oldest first. With `tasks: null`, those that belong to no task. */
export const openCalls = (db: Db, filter: OpenCalls): Promise<CallHead[]> =>
  db.select(headColumns).from(calls).where(isOpenAmong(filter)).orderBy(asc(calls.createdAt), asc(calls.ref));

/** Counts, up to `most`, the open calls that raised an alert with the same readers since then, and before this one. */
export async function alertsBefore(db: Db, call: CallHead, since: number, most: number): Promise<number> {
  const {
    agent,
    ref,
    changedAt,
    terms,
    progress: { label },
  } = call;
  const rows = await db
    .select({ ref: calls.ref })
    .from(calls)
    .where(
      and(
        isOpenAmong({ agents: [agent], reported: true }),
        gt(calls.changedAt, since),
        sql`(${calls.changedAt}, ${calls.ref}) < (${changedAt}, ${ref})`,
        sql`${calls.progress}->>'sent' like '%"alert"%'`,
        sql`${calls.terms}->>'channel' is not distinct from ${terms.channel}`,
        sql`(${calls.terms}->'snapshot'->>'data_label' = 'private') = ${terms.snapshot.data_label === 'private'}`,
        sql`${calls.progress}->'label'->>'person' is not distinct from ${label.level === 'private' ? label.person : null}`,
      ),
    )
    .limit(most);
  return rows.length;
}

export async function agentsWithOpenCalls(db: Db): Promise<string[]> {
  const rows = await db.selectDistinct({ agent: calls.agent }).from(calls).where(sql`${calls.open}`);
  return rows.map(({ agent }) => agent);
}

export const dueCalls = (
  db: Db,
  now: number,
  limit: number,
): Promise<Pick<Call, 'ref' | 'agent' | 'state'>[]> =>
  db
    .select({ ref: calls.ref, agent: calls.agent, state: calls.state })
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

export interface VerifiedWrites {
  agents: string[];
  credential?: string | undefined;
  /** Only those of this channel. */
  channel?: string | undefined;
  /** Whose private ones count. */
  person?: string | undefined;
}

export async function lastVerifiedWrite(
  db: Db,
  { agents, credential, channel, person }: VerifiedWrites,
): Promise<CallHead | undefined> {
  const [call] = await db
    .select(headColumns)
    .from(calls)
    .where(
      and(
        sql`${calls.state} = 'verified' and ${calls.terms}->'snapshot'->>'action_class' <> 'read'`,
        isAmong(calls.agent, agents),
        credential === undefined ? undefined : sql`${calls.terms}->'tool'->>'credential' = ${credential}`,
        channel === undefined ? undefined : sql`${calls.terms}->>'channel' = ${channel}`,
        sql`(${calls.terms}->'snapshot'->>'data_label' <> 'private' or ${calls.terms}->>'owner' = ${person ?? null})`,
      ),
    )
    .orderBy(desc(calls.changedAt))
    .limit(1);
  return call;
}

/** What the open calls of each of these tasks are doing. */
export async function activityOf(db: Db, tasks: string[]): Promise<Map<string | null, Activity>> {
  const activities = new Map<string | null, Activity>();
  if (tasks.length === 0) return activities;
  const oldestInEachState = await db
    .selectDistinctOn([calls.task, calls.state], {
      task: calls.task,
      state: calls.state,
      createdAt: calls.createdAt,
      progress: calls.progress,
    })
    .from(calls)
    .where(isOpenAmong({ tasks }))
    .orderBy(calls.task, calls.state, calls.createdAt);
  for (const { task, state, createdAt, progress } of oldestInEachState) {
    const asking = state === 'pending' && { asking: { createdAt, progress } };
    activities.set(task, {
      ...activities.get(task),
      ...asking,
      ...(state === 'running' && { running: true }),
    });
  }
  return activities;
}

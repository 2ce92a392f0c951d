import {
  type AnyColumn,
  and,
  asc,
  desc,
  eq,
  getTableColumns,
  gt,
  isNull,
  lte,
  max,
  ne,
  not,
  or,
  type SQL,
  sql,
} from 'drizzle-orm';
import { toSnakeCase } from 'drizzle-orm/casing';
import type { Call, CallHead } from '../rules/calls/call.ts';
import type { Activity } from '../rules/tasks/record.ts';
import type { CallState } from '../wire/calls.ts';
import { callIsNotCutOff } from './cutoffs.ts';
import type { Database, Db } from './database/index.ts';
import { comes, isAmong, oldestFirst, refsOf } from './sql.ts';
import { calls } from './tables/calls.ts';
import { agents } from './tables/setup.ts';
import { TASK_IS_OPEN } from './tables/tasks.ts';

const {
  open: _open,
  deadline: _deadline,
  credential: _credential,
  likeness: _likeness,
  unsettled: _unsettled,
  ...columns
} = getTableColumns(calls);
const { document: _document, ...head } = columns;
export const headColumns = head;

export const selectCalls = (db: Db) => db.select(columns).from(calls);

/** Drizzle's name for each column that a `Call` has, with the table's. */
const NAMES = Object.keys(columns).map((key) => [key, toSnakeCase(key)] as const);

/** Of a large call, or an open one whose agent has a cutoff, only whose it is. */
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

export const findHeads = (db: Db, some: Pick<Call, 'ref'>[]): Promise<CallHead[]> =>
  db
    .select(headColumns)
    .from(calls)
    .where(isAmong(calls.ref, refsOf(some)))
    .orderBy(asc(calls.createdAt));

export const UNCLAIMED: CallState[] = ['pending', 'allowed'];
/** Past running, and open only while in doubt or being read back. */
export const REPORTED: CallState[] = ['unknown', 'completed'];
export const CLAIMED: CallState[] = ['running', ...REPORTED];
export const OPEN_STATES = [...UNCLAIMED, ...CLAIMED];

export interface OpenCalls {
  agents?: readonly string[] | undefined;
  /** With null, those that belong to no task. */
  tasks?: readonly string[] | null | undefined;
  environment?: string | undefined;
  states?: readonly CallState[] | undefined;
  /** Those with one of these likenesses, or with none of these. */
  like?: readonly string[];
  unlike?: readonly string[];
  /** Cursors. */
  after?: string;
  upTo?: string;
  /** Those made up to this epoch. */
  epoch?: number;
  /** Also those that a cutoff has closed, and that its job has yet to reach. */
  cutOffToo?: boolean;
}

/** Unlike a list, one value lets an index give the rows in order. */
const isAnyOf = (column: AnyColumn, values: readonly string[]) =>
  values.length === 1 ? eq(column, values[0]) : isAmong(column, values);

export function isOpenAmong(filter: OpenCalls): SQL | undefined {
  const { agents, tasks, environment, states, like, unlike, after, upTo, epoch, cutOffToo } = filter;
  return and(
    sql`${calls.open}`,
    agents && isAnyOf(calls.agent, agents),
    tasks === null ? isNull(calls.task) : tasks && isAnyOf(calls.task, tasks),
    environment === undefined
      ? undefined
      : sql`${calls.task} in (select ref from tasks where ${TASK_IS_OPEN} and environment = ${environment})`,
    states && isAnyOf(calls.state, states),
    like && isAmong(calls.likeness, like),
    unlike && sql`not (${isAmong(calls.likeness, unlike)})`,
    after ? comes(calls, '>', after) : undefined,
    upTo === undefined ? undefined : comes(calls, '<=', upTo),
    epoch === undefined ? undefined : lte(calls.createdEpoch, epoch),
    cutOffToo ? undefined : callIsNotCutOff(),
  );
}

/** Oldest first. */
export function openCalls(db: Db, filter: OpenCalls, limit?: number): Promise<CallHead[]> {
  const all = db
    .select(headColumns)
    .from(calls)
    .where(isOpenAmong(filter))
    .orderBy(asc(calls.createdAt), asc(calls.ref));
  return limit === undefined ? all : all.limit(limit);
}

/** The same, or undefined if there are more than `most`, which it finds out without reading them all. */
export async function fewOpenCalls(db: Db, filter: OpenCalls, most: number): Promise<CallHead[] | undefined> {
  const some = await db
    .select(headColumns)
    .from(calls)
    .where(isOpenAmong({ ...filter, cutOffToo: true }))
    // The index's order. With none, the planner may look for them among all the calls that have ended.
    .orderBy(calls.agent, calls.state, calls.createdAt)
    .limit(most + 1);
  return some.length > most ? undefined : some.sort(oldestFirst);
}

/** Each task's oldest open calls, up to `most` in each state, and whether it has more. */
export async function firstCallsOf(
  db: Db,
  tasks: string[],
  most: number,
): Promise<Map<string, { calls: CallHead[]; more: boolean }>> {
  const found = new Map(tasks.map((task) => [task, { calls: [] as CallHead[], more: false }]));
  if (tasks.length === 0) return found;
  const first = sql`
    select first.ref
    from json_array_elements_text(${JSON.stringify(tasks)}::text::json) as wanted,
      json_array_elements_text(${JSON.stringify(OPEN_STATES)}::text::json) as stage,
      lateral (
        select ref from calls where task = wanted and open and state = stage order by created_at limit ${most + 1}
      ) as first`;
  const rows = await db.select(headColumns).from(calls).where(sql`${calls.ref} = any(array(${first}))`);
  const counts = new Map<string, number>();
  for (const call of rows.sort(oldestFirst)) {
    const key = `${call.task} ${call.state}`;
    const place = counts.get(key) ?? 0;
    const entry = found.get(call.task ?? '');
    counts.set(key, place + 1);
    if (place < most) entry?.calls.push(call);
    else if (entry) entry.more = true;
  }
  return found;
}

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
        isOpenAmong({ agents: [agent], states: REPORTED }),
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
  const rows = await db
    .select({ agent: agents.name })
    .from(agents)
    .where(sql`(select true from calls where open and agent = agents.name order by state limit 1)`);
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
    .where(and(isAmong(calls.ref, refs), or(ne(calls.state, 'pending'), not(callIsNotCutOff()))));
  return rows.map(({ ref }) => ref);
}

/** When any of the task's calls last changed. */
export async function lastCallOf(db: Db, task: string): Promise<number | undefined> {
  const [row] = await db
    .select({ at: max(calls.changedAt) })
    .from(calls)
    .where(eq(calls.task, task));
  return row?.at ?? undefined;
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
  for (const [task, { calls: oldest }] of await firstCallsOf(db, tasks, 1)) {
    const asking = oldest.find(({ state }) => state === 'pending');
    activities.set(task, { asking, running: oldest.some(({ state }) => state === 'running') });
  }
  return activities;
}

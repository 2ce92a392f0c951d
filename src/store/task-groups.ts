import { and, asc, getTableColumns, gte, isNotNull, lte, or, type SQL, sql } from 'drizzle-orm';
import type { Group } from '../rules/groups.ts';
import type { Task } from '../rules/tasks/task.ts';
import { taskIsNotCutOff } from './cutoffs.ts';
import type { Db } from './database/index.ts';
import { cursorAt, isAmong, refAt } from './sql.ts';
import { TASK_IS_OPEN, tasks } from './tables/tasks.ts';
import { isOpenAmong, matches, type TaskFilter } from './tasks.ts';

/** Which tasks to count, and then to list. */
export type TaskSet = SQL | undefined;

/** Those that were open at that time, if nothing but a cancel has ended any since. */
export const openAt = (at: number, filter: TaskFilter): TaskSet =>
  and(
    matches(filter),
    lte(tasks.createdAt, at),
    taskIsNotCutOff(at),
    or(TASK_IS_OPEN, and(sql`${tasks.state} = 'cancelled'`, gte(tasks.changedAt, at))),
  );

/** Those of which one message tells their owner that they were cancelled. */
export const inCancelNotice = (owner: string, minute: number): TaskSet =>
  and(
    matches({ owner }),
    gte(tasks.changedAt, minute),
    sql`${tasks.execution}->>'cancelNotice' = ${String(minute)}`,
  );

const heldBy = (scope: 'task' | 'environment', alias: string) => sql`(
  select agent, target, string_agg(kind || ' ' || by, ' ' order by kind) as holds
  from holds where scope = ${scope} group by agent, target) as ${sql.identifier(alias)}`;

const WITH_HOLDS = sql`tasks
  left join ${heldBy('task', 'own')} on own.target = tasks.ref
  left join ${heldBy('environment', 'bound')} on (bound.agent, bound.target) = (tasks.agent, tasks.environment)`;

/** All that decides who may know of a task, and which controls it offers. No name in it holds a bar. */
const LIKENESS = sql`concat(
  tasks.agent, '|', tasks.state, '|', tasks.owner, '|', tasks.requester, '|', tasks.channel, '|', own.holds, '|', bound.holds, '|',
  case when tasks.state in ('cancel_requested', 'cancelled', 'reconciliation_required') then tasks.execution->>'cancelledBy' end,
  '|', tasks.label::text)`;

const isIn = (set: TaskSet, groups: readonly Group<Task>[]) =>
  and(
    set,
    sql`${LIKENESS} in (select json_array_elements_text(${JSON.stringify(groups.map(({ likeness }) => likeness))}::text::json))`,
  );

/** The group with the oldest task comes first. It is one statement, so each `oldest` is as it was when counted. */
export const taskGroups = (db: Db, set: TaskSet): Promise<Group<Task>[]> =>
  db
    .select({
      likeness: sql<string>`alike.likeness`,
      count: sql`alike.count`.mapWith(Number),
      oldest: getTableColumns(tasks),
    })
    .from(tasks)
    .innerJoin(
      sql`(select ${LIKENESS} collate "C" as likeness, count(*) as count, ${refAt(cursorAt('min', tasks))} as ref
        from ${WITH_HOLDS} where ${set} group by 1) as alike`,
      sql`alike.ref = ${tasks.ref}`,
    )
    .orderBy(asc(tasks.createdAt), asc(tasks.ref));

/** A page of the tasks in these groups, oldest first. */
export async function tasksInGroups(
  db: Db,
  set: TaskSet,
  groups: readonly Group<Task>[],
  limit: number,
  skip = 0,
): Promise<Task[]> {
  if (groups.every(({ count }) => count === 1))
    return groups.slice(skip, skip + limit).map(({ oldest }) => oldest);
  const page = sql`
    select tasks.ref from ${WITH_HOLDS} where ${isIn(set, groups)}
    order by tasks.created_at, tasks.ref limit ${limit} offset ${skip}`;
  return db
    .select()
    .from(tasks)
    .where(sql`${tasks.ref} = any(array(${page}))`)
    .orderBy(asc(tasks.createdAt), asc(tasks.ref));
}

/** Those with a call in flight or in doubt. */
export const unsettledAmong = (set: TaskSet, agents: readonly string[]): TaskSet =>
  and(
    set,
    sql`tasks.ref in (
      select task from calls where open and ${isAmong(sql`calls.agent`, agents)} and state in ('running', 'unknown', 'completed'))`,
  );

export const boundAmong = (name?: string): TaskSet =>
  and(
    isOpenAmong({}),
    name === undefined ? isNotNull(tasks.environment) : sql`lower(${tasks.environment}) = lower(${name})`,
  );

/** One task for each of the first environments in these groups, this person's if they have one, and how many there are. */
export async function environmentsInGroups(
  db: Db,
  set: TaskSet,
  groups: readonly Group<Task>[],
  person: string,
  limit: number,
): Promise<{ task: Task; total: number }[]> {
  const chosen = sql`max(((tasks.owner = ${person})::int::text || tasks.created_at || '-' || tasks.ref) collate "C")`;
  return db
    .select({ task: getTableColumns(tasks), total: sql`place.total`.mapWith(Number) })
    .from(tasks)
    .innerJoin(
      sql`(select ${chosen} as chosen, min(tasks.created_at) as since, count(*) over () as total
        from ${WITH_HOLDS} where ${isIn(set, groups)}
        group by tasks.agent, tasks.environment order by since limit ${limit}) as place`,
      sql`${refAt(sql`place.chosen`)} = ${tasks.ref}`,
    )
    .orderBy(sql`place.since`);
}

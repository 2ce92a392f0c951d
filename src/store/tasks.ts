import {
  and,
  asc,
  between,
  desc,
  eq,
  gt,
  inArray,
  isNull,
  lte,
  ne,
  notExists,
  or,
  type SQL,
  sql,
} from 'drizzle-orm';
import { ENDED, type StoredState, type Task } from '../rules/tasks/task.ts';
import { TRANSITIONS } from '../rules/tasks/transition.ts';
import { taskIsNotCutOff } from './cutoffs.ts';
import type { Db } from './database/index.ts';
import { comes, inRounds, isAmong, oldestFirst } from './sql.ts';
import { calls } from './tables/calls.ts';
import { holds } from './tables/setup.ts';
import { TASK_IS_OPEN, tasks } from './tables/tasks.ts';

export type TaskKey = { ref: string } | { agent: string; taskId: string };

const has = (key: TaskKey) =>
  'ref' in key ? eq(tasks.ref, key.ref) : and(eq(tasks.agent, key.agent), eq(tasks.taskId, key.taskId));

export async function findTask(db: Db, key: TaskKey): Promise<Task | undefined> {
  const [task] = await db.select().from(tasks).where(has(key));
  return task;
}

/** Of an agent's tasks with ids in this range, the one whose id sorts last. */
export async function lastTaskBetween(
  db: Db,
  agent: string,
  [first, last]: [string, string],
): Promise<Task | undefined> {
  const [task] = await db
    .select()
    .from(tasks)
    .where(and(eq(tasks.agent, agent), between(tasks.taskId, first, last)))
    .orderBy(desc(tasks.taskId))
    .limit(1);
  return task;
}

export interface TaskFilter {
  agents?: readonly string[] | undefined;
  refs?: readonly string[] | undefined;
  channel?: string | undefined;
  owner?: string | undefined;
  origin?: Task['origin'] | undefined;
  trigger?: string | undefined;
  environment?: string | undefined;
  state?: StoredState | undefined;
  /** A cursor. */
  after?: string;
  /** Those made up to this epoch that nobody has asked to cancel. */
  uncancelledAt?: number;
  /** Leaves out those that cannot have a message yet. */
  posted?: boolean;
  /** Also those that a cutoff has cancelled, and that its job has yet to reach. */
  cutOffToo?: boolean;
}

export function matches(filter: TaskFilter): SQL | undefined {
  const { agents, refs, channel, owner, origin, trigger, environment, state, after, uncancelledAt, posted } =
    filter;
  return and(
    agents && isAmong(tasks.agent, agents),
    refs && isAmong(tasks.ref, refs),
    channel === undefined ? undefined : eq(tasks.channel, channel),
    owner === undefined ? undefined : eq(tasks.owner, owner),
    origin && eq(tasks.origin, origin),
    trigger === undefined ? undefined : eq(tasks.trigger, trigger),
    environment === undefined ? undefined : eq(tasks.environment, environment),
    state && eq(tasks.state, state),
    after ? comes(tasks, '>', after) : undefined,
    uncancelledAt === undefined
      ? undefined
      : sql`${tasks.createdEpoch} <= ${uncancelledAt} and ${tasks.execution}->>'cancelledBy' is null`,
    posted
      ? sql`(${tasks.intent}->>'notify' = 'all' or ${tasks.execution}->>'alerts' is not null
          or ${tasks.execution}->>'cancelNotice' is not null or ${tasks.execution}->>'followed' is not null)`
      : undefined,
  );
}

export const isOpenAmong = (filter: TaskFilter): SQL | undefined =>
  and(TASK_IS_OPEN, matches(filter), filter.cutOffToo ? undefined : taskIsNotCutOff());

/** Oldest first. */
export const openTasks = (db: Db, filter: TaskFilter) =>
  db.select().from(tasks).where(isOpenAmong(filter)).orderBy(asc(tasks.createdAt), asc(tasks.ref));

/** All of an agent's, or undefined if there are more than `most`, which it finds out without reading them all. */
export async function fewOpenTasks(db: Db, agent: string, most: number): Promise<Task[] | undefined> {
  const some = await db
    .select()
    .from(tasks)
    .where(and(eq(tasks.agent, agent), inArray(tasks.state, UNENDED)))
    .orderBy(tasks.state, tasks.changedAt)
    .limit(most + 1);
  return some.length > most ? undefined : some.sort(oldestFirst);
}

const UNENDED = (Object.keys(TRANSITIONS) as StoredState[]).filter((state) => !ENDED.includes(state));

/** Whether any of these tasks is running under a lease that has not ended. */
export async function anyLeased(db: Db, filter: TaskFilter, now: number): Promise<boolean> {
  const leased = and(matches(filter), eq(tasks.state, 'running'), gt(tasks.deadline, now));
  return (await db.select({ ref: tasks.ref }).from(tasks).where(leased).limit(1)).length > 0;
}

export const openTasksWithId = (db: Db, taskId: string): Promise<Task[]> =>
  db
    .select()
    .from(tasks)
    .where(and(TASK_IS_OPEN, sql`lower(${tasks.taskId}) = lower(${taskId})`));

export const countOpenTasks = (db: Db, filter: TaskFilter): Promise<number> =>
  db.$count(tasks, isOpenAmong(filter));

/** Newest first. Private tasks come only with their owner's, so they never crowd out another. */
export const endedTasks = (db: Db, filter: TaskFilter, limit: number): Promise<Task[]> =>
  db
    .select()
    .from(tasks)
    .where(
      and(
        sql`not (${TASK_IS_OPEN})`,
        matches(filter),
        filter.channel === undefined ? undefined : sql`${tasks.label}->>'level' <> 'private'`,
      ),
    )
    .orderBy(desc(tasks.changedAt), asc(tasks.ref))
    .limit(limit);

/**
 * Ready and with no hold of its own, longest waiting first. One with a call that waits for a person is listed only
 * for a new reply. A worker that says where it is gets no task bound elsewhere, and does get those
 * that its silence paused.
 */
export const readyTasks = (
  db: Db,
  agent: string,
  where: string | undefined,
  limit: number,
): Promise<Task[]> => {
  const asking = and(eq(calls.task, tasks.ref), sql`${calls.open}`, eq(calls.state, 'pending'));
  const replies = sql`${tasks.execution}->'replies'`;
  const hasNewReply = sql`(${tasks.execution}->>'toldSinceLease' is not null and (${replies}->>'told')::int > (${replies}->>'received')::int)`;
  const held = sql`${holds.agent} = ${tasks.agent} and (${holds.scope}, ${holds.target}) in (('task', ${tasks.ref}), ('environment', ${tasks.environment}))`;
  return db
    .select()
    .from(tasks)
    .where(
      and(
        eq(tasks.agent, agent),
        eq(tasks.state, 'ready'),
        taskIsNotCutOff(),
        where === undefined ? undefined : or(isNull(tasks.environment), eq(tasks.environment, where)),
        or(hasNewReply, notExists(db.select({ ref: calls.ref }).from(calls).where(asking))),
        notExists(
          db
            .select({ at: holds.at })
            .from(holds)
            .where(and(held, where === undefined ? undefined : ne(holds.kind, 'silence'))),
        ),
      ),
    )
    .orderBy(asc(tasks.changedAt))
    .limit(limit);
};

export const dueTasks = (db: Db, now: number, limit: number): Promise<Pick<Task, 'ref' | 'agent'>[]> =>
  db
    .select({ ref: tasks.ref, agent: tasks.agent })
    .from(tasks)
    .where(lte(tasks.deadline, now))
    .orderBy(tasks.deadline)
    .limit(limit);

const changing = {
  state: sql`excluded.state`,
  version: sql`excluded.version`,
  label: sql`excluded.label`,
  environment: sql`excluded.environment`,
  deadline: sql`excluded.deadline`,
  changedAt: sql`excluded.changed_at`,
  intent: sql`excluded.intent`,
  execution: sql`excluded.execution`,
};

/** Writes each version over exactly the one before it. False if any was not. */
export async function writeTasks(db: Db, versions: readonly Task[]): Promise<boolean> {
  for (const chunk of inRounds(versions)) {
    const written = await db
      .insert(tasks)
      .values(chunk)
      .onConflictDoUpdate({
        target: tasks.ref,
        set: changing,
        setWhere: sql`${tasks.version} = excluded.version - 1`,
      })
      .returning({ ref: tasks.ref });
    if (written.length < chunk.length) return false;
  }
  return true;
}

/** The tasks of these calls or events, by ref. */
export async function tasksOf(db: Db, owners: { task?: string | null }[]): Promise<Map<string | null, Task>> {
  const refs = [...new Set(owners.flatMap(({ task }) => task ?? []))];
  const rows = refs.length === 0 ? [] : await db.select().from(tasks).where(isAmong(tasks.ref, refs));
  return new Map(rows.map((task) => [task.ref, task]));
}

import { and, asc, desc, eq, getTableColumns, gte, isNull, sql } from 'drizzle-orm';
import type { CallHead } from '../rules/calls/call.ts';
import { ENDED, type Task } from '../rules/tasks/task.ts';
import type { Db } from './database/index.ts';
import { isAmong } from './sql.ts';
import { calls } from './tables/calls.ts';
import { tasks } from './tables/tasks.ts';

/** The last of these agents' tasks to end, newest first, but for private ones. Only the top of each index is read. */
export async function lastEndedOfAgents(db: Db, agents: string[], limit: number): Promise<Task[]> {
  const each = JSON.stringify(agents.flatMap((agent) => ENDED.map((state) => ({ agent, state }))));
  const latest = sql`
    select latest.ref from json_to_recordset(${each}::text::json) as wanted(agent text, state text), lateral (
      select ref, changed_at from tasks
      where agent = wanted.agent and state = wanted.state and label->>'level' <> 'private'
      order by changed_at desc limit ${limit}
    ) as latest order by latest.changed_at desc, latest.ref limit ${limit}`;
  return db
    .select()
    .from(tasks)
    .where(sql`${tasks.ref} = any(array(${latest}))`)
    .orderBy(desc(tasks.changedAt));
}

/** The tasks of which one message tells their owner that they were cancelled, oldest first. */
export const tasksInCancelNotice = (db: Db, owner: string, minute: number): Promise<Task[]> =>
  db
    .select()
    .from(tasks)
    .where(
      and(
        eq(tasks.owner, owner),
        gte(tasks.changedAt, minute),
        sql`${tasks.execution}->>'cancelNotice' = ${String(minute)}`,
      ),
    )
    .orderBy(asc(tasks.createdAt), asc(tasks.ref));

/** For each agent and channel, one unclaimed call that belongs to no task, if there is any. */
export function someLooseCalls(db: Db, agents: string[]): Promise<CallHead[]> {
  const { open, deadline: _deadline, document: _document, ...head } = getTableColumns(calls);
  return db
    .selectDistinctOn([calls.agent, sql`${calls.terms}->>'channel'`], head)
    .from(calls)
    .where(
      and(
        eq(open, true),
        isAmong(calls.agent, agents),
        isAmong(calls.state, ['pending', 'allowed']),
        isNull(calls.task),
      ),
    );
}

import { desc, sql } from 'drizzle-orm';
import { ENDED, type Task } from '../rules/tasks/task.ts';
import type { Db } from './database/index.ts';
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

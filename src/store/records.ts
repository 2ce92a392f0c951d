import { and, eq, sql } from 'drizzle-orm';
import type { Config } from '../config/schema/index.ts';
import type { Call } from '../rules/calls/call.ts';
import type { Task } from '../rules/tasks/task.ts';
import { selectCalls } from './calls.ts';
import type { Db } from './database/index.ts';
import { isAmong } from './sql.ts';
import { calls } from './tables/calls.ts';
import { agents, configs } from './tables/setup.ts';
import { intents, tasks } from './tables/tasks.ts';

/** A call may be a megabyte. */
const READ_AT_A_TIME = 100;

function* inPages(refs: string[]): Generator<string[]> {
  for (let from = 0; from < refs.length; from += READ_AT_A_TIME)
    yield refs.slice(from, from + READ_AT_A_TIME);
}

export async function* callsNamed(db: Db, refs: string[]): AsyncGenerator<Call[]> {
  for (const page of inPages(refs)) yield await selectCalls(db).where(isAmong(calls.ref, page));
}

export async function* tasksNamed(db: Db, refs: string[]): AsyncGenerator<Task[]> {
  for (const page of inPages(refs)) yield await db.select().from(tasks).where(isAmong(tasks.ref, page));
}

/** Every agent that any config has named. */
export async function everyAgent(db: Db): Promise<string[]> {
  return (await db.select({ name: agents.name }).from(agents)).map(({ name }) => name);
}

export async function configAt(
  db: Db,
  version: number,
): Promise<{ config: Config; activatedAt: number } | undefined> {
  const [row] = await db.select().from(configs).where(eq(configs.version, version));
  return row;
}

/** The only write that touches a call's document and terms. Returns how many were still at their version. */
export async function overwriteCalls(tx: Db, next: Call[]): Promise<number> {
  const rows = JSON.stringify(next);
  const written = await tx
    .update(calls)
    .set({
      version: sql`next.version`,
      document: sql`next.document`,
      terms: sql`next.terms`,
      progress: sql`next.progress`,
    })
    .from(
      sql`json_to_recordset(${rows}::text::json) as next(ref text, version int, document json, terms json, progress json)`,
    )
    .where(and(eq(calls.ref, sql`next.ref`), eq(calls.version, sql`next.version - 1`)))
    .returning({ ref: calls.ref });
  return written.length;
}

export async function dropEarlierIntents(tx: Db, refs: string[]): Promise<void> {
  await tx.delete(intents).where(isAmong(intents.task, refs));
}

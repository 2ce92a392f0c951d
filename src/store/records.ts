import { and, eq, sql } from 'drizzle-orm';
import type { Config } from '../config/schema/index.ts';
import type { Call } from '../rules/calls/call.ts';
import { selectCalls } from './calls.ts';
import type { Db } from './database/index.ts';
import { isAmong } from './sql.ts';
import { calls } from './tables/calls.ts';
import { agents, configs } from './tables/setup.ts';

/** A call may be a megabyte. */
const READ_AT_A_TIME = 100;

export function* inPages<T>(refs: T[]): Generator<T[]> {
  for (let from = 0; from < refs.length; from += READ_AT_A_TIME)
    yield refs.slice(from, from + READ_AT_A_TIME);
}

export const callsAmong = (db: Db, refs: string[]): Promise<Call[]> =>
  selectCalls(db).where(isAmong(calls.ref, refs));

export async function* callsNamed(db: Db, refs: string[]): AsyncGenerator<Call[]> {
  for (const page of inPages(refs)) yield await callsAmong(db, page);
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

/** The only write that touches a call's document and terms. False if any was no longer at its version. */
export async function overwriteCalls(tx: Db, next: Call[]): Promise<boolean> {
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
  return written.length === next.length;
}

import { sql } from 'drizzle-orm';
import { type Db, rowsOf } from './database/index.ts';

/** How far `signoff_now()` was ahead of the wall clock, or null if another process is looking. See functions.sql. */
export async function keepTime(db: Db, mostAheadMs: number): Promise<number | null> {
  const [row] = await rowsOf<{ ahead: number | null }>(db, sql`select keep_time(${mostAheadMs}) as ahead`);
  return row?.ahead ?? null;
}

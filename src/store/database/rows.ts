import type { SQL } from 'drizzle-orm';
import type { Db } from './database.ts';

/** The rows of raw SQL. On both drivers `int8` is a number and a timestamp is text. */
export async function rowsOf<T>(db: Db, query: SQL): Promise<T[]> {
  const result = (await db.execute(query)) as T[] | { rows: T[] };
  return Array.isArray(result) ? [...result] : result.rows;
}

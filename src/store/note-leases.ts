import { lte, sql } from 'drizzle-orm';
import type { Db } from './database/index.ts';
import { NOW } from './sql.ts';
import { notes } from './tables/setup.ts';

/** True for one caller, on any replica, until the note is erased or its time is up. It holds no lock meanwhile. */
export async function leaseNote(db: Db, key: string, forMs: number): Promise<boolean> {
  const until = sql`${NOW} + ${forMs}::bigint`;
  const taken = await db
    .insert(notes)
    .values({ key, value: '', until })
    .onConflictDoUpdate({ target: notes.key, set: { until }, setWhere: lte(notes.until, NOW) })
    .returning({ key: notes.key });
  return taken.length > 0;
}

import { and, eq, isNull, lte, or, sql } from 'drizzle-orm';
import type { Db } from './database/index.ts';
import { NOW } from './sql.ts';
import { credentials } from './tables/credentials.ts';

type Row = typeof credentials.$inferSelect;

export async function findCredential(db: Db, name: string): Promise<Row | undefined> {
  const [row] = await db.select().from(credentials).where(eq(credentials.name, name));
  return row;
}

/** Columns that a row leaves out stay as they are. */
export async function writeCredentials(db: Db, rows: (typeof credentials.$inferInsert)[]): Promise<void> {
  for (const row of rows)
    await db.insert(credentials).values(row).onConflictDoUpdate({ target: credentials.name, set: row });
}

/** When the lease ends, for the one caller on any replica that gets it. It holds no lock meanwhile. */
export async function leaseExchange(db: Db, name: string, forMs: number): Promise<number | undefined> {
  const exchangeUntil = sql`${NOW} + ${forMs}::bigint`;
  const [leased] = await db
    .insert(credentials)
    .values({ name, exchangeUntil })
    .onConflictDoUpdate({
      target: credentials.name,
      set: { exchangeUntil },
      setWhere: or(isNull(credentials.exchangeUntil), lte(credentials.exchangeUntil, NOW)),
    })
    .returning({ until: credentials.exchangeUntil });
  return leased?.until ?? undefined;
}

/** A lease that has lapsed may be another replica's by now, and is left alone. */
export async function endExchange(db: Db, name: string, until: number): Promise<void> {
  await db
    .update(credentials)
    .set({ exchangeUntil: null })
    .where(and(eq(credentials.name, name), eq(credentials.exchangeUntil, until)));
}

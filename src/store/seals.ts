import { asc, desc, gt, lt, sql } from 'drizzle-orm';
import type { Seal, Sealed } from '../rules/audit/seal.ts';
import { type Db, rowsOf } from './database/index.ts';
import { BEFORE_ALL_EVENTS } from './events.ts';
import { seals, totals } from './tables/ledger.ts';

const SEALS_IN_A_PAGE = 500;

export async function lastSeal(db: Db): Promise<Seal | undefined> {
  const [seal] = await db.select().from(seals).orderBy(desc(seals.number)).limit(1);
  return seal;
}

/** One page, oldest first. */
export const sealsAfter = (db: Db, number: number): Promise<Seal[]> =>
  db.select().from(seals).where(gt(seals.number, number)).orderBy(asc(seals.number)).limit(SEALS_IN_A_PAGE);

/** False if another replica got there first. */
export async function addSeals(tx: Db, sealed: Sealed[]): Promise<boolean> {
  for (const { seal, totals: metrics } of sealed) {
    const added = await tx
      .insert(seals)
      .values(seal)
      .onConflictDoNothing()
      .returning({ number: seals.number });
    if (added.length === 0) return false;
    await tx.insert(totals).values({ metrics }).onConflictDoUpdate({ target: totals.id, set: { metrics } });
  }
  return true;
}

/** A place in the ledger up to which every event is older than this time. */
export async function placeBefore(db: Db, time: number): Promise<number> {
  const [seal] = await db
    .select({ through: seals.through })
    .from(seals)
    .where(lt(seals.latest, time))
    .orderBy(desc(seals.latest), desc(seals.number))
    .limit(1);
  return seal?.through ?? BEFORE_ALL_EVENTS;
}

export async function lastEventSeq(db: Db): Promise<number> {
  const [row] = await rowsOf<{ seq: number | null }>(db, sql`select max(seq) as seq from events`);
  return row?.seq ?? BEFORE_ALL_EVENTS;
}

/** An insert takes this lock before it draws a sequence number, and keeps it until its commit is visible. */
export async function transactionsWritingEvents(db: Db): Promise<string[]> {
  const rows = await rowsOf<{ id: string }>(
    db,
    sql`select virtualtransaction as id from pg_locks
        where relation = 'events'::regclass and mode = 'RowExclusiveLock'
          and database = (select oid from pg_database where datname = current_database())`,
  );
  return rows.map(({ id }) => id);
}

export const readTotals = async (db: Db): Promise<unknown> => (await db.select().from(totals))[0]?.metrics;

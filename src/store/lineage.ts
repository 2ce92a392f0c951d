import { sql } from 'drizzle-orm';
import type { Lineage } from '../rules/audit/lineage.ts';
import { type Db, rowsOf } from './database/index.ts';
import { lineage } from './tables/lineage.ts';

/** `adoption` differs each time that the database is adopted, and is null while it needs to be. */
export async function glanceAtLineage(db: Db): Promise<{ adoption: string | null; newestEvent: number }> {
  const [row] = await rowsOf<{ adoption: string | null; newestEvent: number }>(
    db,
    sql`select (select tables from lineage where tables = tables_identity(xmin) and server_start = server_start()) as adoption,
          coalesce((select at from events order by seq desc limit 1), 0) as "newestEvent"`,
  );
  return row ?? { adoption: null, newestEvent: 0 };
}

/** False if another process is looking into it. */
export async function lockLineage(tx: Db): Promise<boolean> {
  const lock = sql`select pg_try_advisory_xact_lock(hashtextextended('signoff_lineage', 0)) as locked`;
  return (await rowsOf<{ locked: boolean }>(tx, lock))[0]?.locked === true;
}

/** Whether the ledger has an event as late as `remembered` is asked of the seals first, since events have no index by time. */
export async function readLineage(tx: Db, remembered: number): Promise<Lineage> {
  const [row] = await rowsOf<Lineage>(
    tx,
    sql`select exists (select from lineage where tables is null) as unused,
          exists (select from lineage where tables = tables_identity(xmin) and cluster = cluster_identity()) as "sameTables",
          exists (select from lineage where timeline = cluster_timeline()) as "sameTimeline",
          ${remembered}::bigint = 0 or exists (select from seals where latest >= ${remembered}) or exists (
            select from events where at >= ${remembered}
              and seq > coalesce((select through from seals order by number desc limit 1), 0)) as "hasRemembered"`,
  );
  return row as Lineage;
}

/** A dump is loaded table by table, and its triggers come after all the rows unless pg_restore runs several jobs. */
export async function isBeingRestored(db: Db): Promise<boolean> {
  const [row] = await rowsOf<{ busy: boolean }>(
    db,
    sql`select (select count(*) from pg_trigger where tgrelid in (to_regclass('events'), to_regclass('seals'))
                  and tgfoid = to_regproc('refuse_rewrite') and tgenabled <> 'D') < 2
          or exists (select from pg_stat_activity where datname = current_database() and application_name = 'pg_restore') as busy`,
  );
  return row?.busy === true;
}

/** Takes this database as the one to serve from. Not under a savepoint, whose rows get another transaction's id. */
export async function adoptDatabase(tx: Db): Promise<void> {
  const here = {
    cluster: sql`cluster_identity()`,
    timeline: sql`cluster_timeline()`,
    tables: sql`tables_identity(pg_current_xact_id()::xid)`,
    serverStart: sql`server_start()`,
  };
  await tx.insert(lineage).values(here).onConflictDoUpdate({ target: lineage.id, set: here });
}

/** The next server to start adopts the database as it is. */
export async function markUnused(tx: Db): Promise<void> {
  await tx.update(lineage).set({ cluster: null, timeline: null, tables: null, serverStart: null });
}

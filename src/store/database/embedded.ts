import path from 'node:path';
import type { PGlite } from '@electric-sql/pglite';
import { sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/pglite';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import type { Connections, Database, Db } from './database.ts';
import { markIfCopied } from './embedded-copy.ts';
import { fullDisk } from './embedded-disk.ts';
import { startEngine } from './embedded-engine.ts';
import { clusterIn, lockFolder } from './embedded-folder.ts';
import type { Client } from './embedded-session.ts';
import { createSession, type Session } from './embedded-session.ts';
import { describeDatabaseError } from './errors.ts';
import { migrate } from './migrate.ts';
import { rowsOf } from './rows.ts';

const UPKEEP_MS = 30_000;

export async function openEmbedded(dataDir: string, log: Logger, asFound: boolean): Promise<Database> {
  const folder = path.resolve(dataDir);
  const unlock = lockFolder(folder);
  let session: Session | undefined;
  try {
    const cluster = await clusterIn(folder, asFound ? 'blank' : 'migrated', log);
    session = createSession(await startEngine(cluster, log), folder);
    if (!asFound) {
      const { db } = connectionsOf(session.general);
      await migrate(db);
      await markIfCopied(db, cluster);
    }
    return serve(session, unlock, log);
  } catch (error) {
    const full = fullDisk(folder);
    await session?.close();
    unlock();
    throw full ? new Error(full, { cause: error }) : error;
  }
}

function connectionsOf(client: Client): Connections {
  // Drizzle asks for a whole PGlite, and calls only `query` and `transaction`.
  const db = drizzle({ client: client as unknown as PGlite, casing: 'snake_case' });
  return { db, transaction: (work) => db.transaction(work) };
}

function serve(session: Session, unlock: () => void, log: Logger): Database {
  const general = connectionsOf(session.general);
  const upkeep = new PQueue({ concurrency: 1 });
  let closing: Promise<void> | undefined;
  const timer = setInterval(() => {
    upkeep
      .add(() => tidy(general.db))
      .catch((error) => log.error({ reason: describeDatabaseError(error) }, 'could not vacuum the database'));
  }, UPKEEP_MS).unref();

  return {
    kind: 'embedded',
    ...general,
    reserved: connectionsOf(session.reserved),
    prepare: session.prepare,
    storesHints: false,
    // The folder's lock means that there is no other process to tell or to hear from.
    notify() {},
    listen: async (_onHint, onConnect) => onConnect(),
    close() {
      clearInterval(timer);
      closing ??= upkeep.add(session.close).finally(unlock);
      return closing;
    },
  };
}

/** PGlite has no autovacuum and no checkpointer. Like autovacuum, this waits for a tenth to change. */
async function tidy(db: Db): Promise<void> {
  await db.execute(sql`select pg_stat_force_next_flush()`);
  const tables = await rowsOf<{ name: string }>(
    db,
    sql`select relid::regclass::text as name
        from pg_stat_all_tables join pg_class on oid = relid
        where schemaname <> 'pg_toast' and greatest(n_dead_tup, n_mod_since_analyze) > 50 + reltuples / 10`,
  );
  for (const { name } of tables) await db.execute(sql`vacuum (analyze) ${sql.raw(name)}`);
  await db.execute(sql`checkpoint`);
}

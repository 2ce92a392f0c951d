import { sql } from 'drizzle-orm';
import { pino } from 'pino';
import { openDatabase } from '../../src/store/database/index.ts';

/** Works on a database without migrating it. */
export async function inside(env, work) {
  const log = pino({ level: 'silent' });
  const database = await openDatabase({
    url: env.DATABASE_URL,
    dataDir: env.SIGNOFF_DATA_DIR,
    log,
    asFound: true,
  });
  return work(database.db).finally(() => database.close());
}

export const dropTables = (db) =>
  db.execute(sql`do $$ begin drop schema public cascade; create schema public; end $$`);

// Adds the empty databases that a first start unpacks to the build, or writes them to the folder given.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { sql } from 'drizzle-orm';
import { pino } from 'pino';
import { fileOf, packCluster, type Seed } from '../src/store/database/embedded-seed.ts';
import { type Db, openDatabase } from '../src/store/database/index.ts';
import { migrate } from '../src/store/database/migrate.ts';

const target = process.argv[2] ?? path.join('dist', 'store', 'database');
const dataDir = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-seed-'));

/** They are most of the files, and serve only to create further databases. */
async function dropTemplates(db: Db): Promise<void> {
  for (const name of ['template0', 'template1']) {
    await db.execute(sql.raw(`alter database ${name} is_template false`));
    await db.execute(sql.raw(`drop database ${name}`));
  }
}

async function pack(seed: Seed, prepare: (db: Db) => Promise<void>): Promise<void> {
  const { db, prepare: statement, close } = await openDatabase({ dataDir, log: pino(), asFound: true });
  await prepare(db);
  // After a clean stop, PostgreSQL needs only the log's current file, and a new one packs to nothing.
  await db.execute(sql`select pg_switch_wal()`);
  await db.execute(sql`checkpoint`);
  const current = await statement('select pg_walfile_name(pg_current_wal_lsn())')();
  await close();
  const log = path.join(dataDir, 'postgres', 'pg_wal');
  for (const entry of fs.readdirSync(log, { withFileTypes: true }))
    if (entry.isFile() && entry.name !== current) fs.rmSync(path.join(log, entry.name));
  fs.writeFileSync(path.join(target, path.basename(fileOf(seed))), packCluster(path.dirname(log)));
}

// Too short a run to repay optimising the WebAssembly.
setFlagsFromString('--liftoff-only');
try {
  await pack('blank', dropTemplates);
  await pack('migrated', migrate);
} finally {
  fs.rmSync(dataDir, { recursive: true, force: true });
}

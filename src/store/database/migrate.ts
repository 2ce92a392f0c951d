import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { sql } from 'drizzle-orm';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { indexMemories } from '../memory-index.ts';
import type { Db } from './database.ts';
import { rowsOf } from './rows.ts';

const migrationsFolder = fileURLToPath(new URL('../../../drizzle', import.meta.url));
const functionsFile = new URL('../../../src/store/functions.sql', import.meta.url);
const migrations = readMigrationFiles({ migrationsFolder });

export const NEWEST_MIGRATION = Math.max(...migrations.map(({ folderMillis }) => folderMillis));

const ONE_AT_A_TIME = sql`select pg_advisory_xact_lock(hashtextextended('signoff_migrations', 0))`;

export const MIGRATED_BY_NEWER =
  'This database was migrated by a newer release of Signoff. Run that release, or restore a backup made before the upgrade.';

/**
 * Applies what is missing, all or nothing, one process at a time. Drizzle's own migrator takes no
 * lock, runs on a newer schema, and needs the right to create a schema. A restore stops at
 * `writtenBy`, to load a backup into the schema that it came from.
 */
export async function migrate(db: Db, writtenBy = Number.POSITIVE_INFINITY): Promise<void> {
  await db.transaction(async (tx) => {
    await tx.execute(ONE_AT_A_TIME);
    await tx.execute(sql`
      create table if not exists signoff_migrations (
        written_at bigint primary key,
        applied_at timestamptz not null default now()
      )`);
    const rows = await rowsOf<{ written_at: number }>(tx, sql`select written_at from signoff_migrations`);
    const applied = rows.map((row) => row.written_at);
    if (applied.some((writtenAt) => !migrations.some(({ folderMillis }) => folderMillis === writtenAt))) {
      throw new Error(MIGRATED_BY_NEWER);
    }
    const missing = migrations.filter(
      ({ folderMillis }) => !applied.includes(folderMillis) && folderMillis <= writtenBy,
    );
    if (missing.length > 0 && applied.length > 0) await outdateReplicas(tx);
    for (const migration of missing) {
      // drizzle-kit names the schema in a foreign key, and ours may be another.
      for (const statement of migration.sql) await tx.execute(sql.raw(statement.replaceAll('"public".', '')));
      await tx.execute(sql`insert into signoff_migrations (written_at) values (${migration.folderMillis})`);
    }
    // Today's functions and search terms fit only today's tables.
    if (writtenBy < NEWEST_MIGRATION) return;
    if (missing.length > 0)
      for (const statement of readFileSync(functionsFile, 'utf8').split('--> statement-breakpoint'))
        await tx.execute(sql.raw(statement));
    await indexMemories(tx);
  });
}

/** Looks first, since even `if not exists` needs the right to create one. */
export async function createSchema(db: Db, name: string): Promise<void> {
  await db.transaction(async (tx) => {
    await tx.execute(ONE_AT_A_TIME);
    const found = await rowsOf(tx, sql`select 1 from pg_namespace where nspname = ${name}`);
    if (found.length === 0) await tx.execute(sql`create schema ${sql.identifier(name)}`);
  });
}

/** Fails every write that a running replica has decided, and makes it read the setup, where it finds the newer schema. */
async function outdateReplicas(tx: Db): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(1, 0)`);
  await tx.execute(sql`update agents set epoch = epoch + 1`);
  await tx.execute(sql`update setup set revision = revision + 1`);
}

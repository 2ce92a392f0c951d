import { fileURLToPath } from 'node:url';
import { sql } from 'drizzle-orm';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import type { Db } from './database.ts';
import { rowsOf } from './rows.ts';

const migrationsFolder = fileURLToPath(new URL('../../../drizzle', import.meta.url));

/**
 * Applies what is missing, all or nothing, one process at a time. Drizzle's own migrator takes no
 * lock, runs on a newer schema, and needs the right to create a schema. A restore stops at
 * `writtenBy`, to load a backup into the schema that it came from.
 */
export async function migrate(db: Db, writtenBy = Number.POSITIVE_INFINITY): Promise<void> {
  const migrations = readMigrationFiles({ migrationsFolder });
  await db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('signoff_migrations', 0))`);
    await tx.execute(sql`
      create table if not exists signoff_migrations (
        written_at bigint primary key,
        applied_at timestamptz not null default now()
      )`);
    const rows = await rowsOf<{ written_at: number }>(tx, sql`select written_at from signoff_migrations`);
    const applied = rows.map((row) => row.written_at);
    if (applied.some((writtenAt) => !migrations.some(({ folderMillis }) => folderMillis === writtenAt))) {
      throw new Error(
        'This database was migrated by a newer release of Signoff. Run that release, or restore a backup made before the upgrade.',
      );
    }
    for (const migration of migrations) {
      if (applied.includes(migration.folderMillis) || migration.folderMillis > writtenBy) continue;
      for (const statement of migration.sql) await tx.execute(sql.raw(statement));
      await tx.execute(sql`insert into signoff_migrations (written_at) values (${migration.folderMillis})`);
    }
  });
}

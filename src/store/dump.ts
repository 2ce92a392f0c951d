import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from './database/index.ts';
import { grants } from './tables/calls.ts';
import { logins, personalKeys } from './tables/keys.ts';
import { jobs } from './tables/outbox.ts';
import { agents, setup } from './tables/setup.ts';

/** Any table, found in the catalog. A row is a JSON array of each column's own text form, so no type loses anything. */
export interface Table {
  name: string;
  columns: { name: string; type: string }[];
}

const MIGRATIONS = 'signoff_migrations';
/** A row may be a few megabytes. */
const FETCH = sql`fetch 200 from dump`;

const listOf = (parts: SQL[]) => sql.join(parts, sql`, `);

/** From here on the transaction sees one moment, and may wait for a slow disk. */
export async function freeze(tx: Db): Promise<void> {
  await tx.execute(sql`set transaction isolation level repeatable read, read only`);
  await bePatient(tx);
}

export async function bePatient(tx: Db): Promise<void> {
  await tx.execute(sql`set local idle_in_transaction_session_timeout = 0`);
  await tx.execute(sql`set local statement_timeout = 0`);
}

export async function appliedMigrations(db: Db): Promise<number[]> {
  const [found] = await rowsOf<{ name: string | null }>(
    db,
    sql`select to_regclass(${MIGRATIONS})::text as name`,
  );
  if (!found?.name) return [];
  const rows = await rowsOf<{ at: number }>(
    db,
    sql`select written_at as at from signoff_migrations order by 1`,
  );
  return rows.map(({ at }) => at);
}

/** Without the unlogged ones, which hold nothing that must last, and those that describe this database alone. */
export async function listTables(db: Db): Promise<Table[]> {
  const rows = await rowsOf<{ name: string; columns: string }>(
    db,
    sql`select relname::text as name,
          json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) order by attnum)::text as columns
        from pg_class join pg_attribute on attrelid = pg_class.oid
        where relnamespace = to_regnamespace(quote_ident(current_schema())) and relkind = 'r' and relpersistence = 'p'
          and relname not in (${MIGRATIONS}, 'lineage', 'replicas') and attnum > 0 and not attisdropped and attgenerated = ''
        group by relname order by relname`,
  );
  return rows.map(({ name, columns }) => ({ name, columns: JSON.parse(columns) }));
}

export async function countRows(db: Db, { name }: Table): Promise<number> {
  const [row] = await rowsOf<{ count: number }>(db, sql`select count(*) from ${sql.identifier(name)}`);
  return row?.count ?? 0;
}

export async function* readRows(tx: Db, { name, columns }: Table): AsyncGenerator<string[]> {
  const values = listOf(columns.map((column) => sql`${sql.identifier(column.name)}::text`));
  await tx.execute(
    sql`declare dump no scroll cursor for select to_json(array[${values}])::text as line from ${sql.identifier(name)}`,
  );
  for (;;) {
    const rows = await rowsOf<{ line: string }>(tx, FETCH);
    if (rows.length === 0) break;
    yield rows.map(({ line }) => line);
  }
  await tx.execute(sql`close dump`);
}

/** `table` must come from this database's catalog, since its types are written into the statement. */
export async function writeRows(tx: Db, { name, columns }: Table, rows: string[]): Promise<void> {
  const names = listOf(columns.map((column) => sql`${sql.identifier(column.name)}`));
  const values = listOf(columns.map(({ type }, place) => sql.raw(`(line->>${place})::${type}`)));
  await tx.execute(
    sql`insert into ${sql.identifier(name)} (${names}) overriding system value
        select ${values} from jsonb_array_elements(${`[${rows.join(',')}]`}::text::jsonb) as line`,
  );
}

export const readSequences = (db: Db) =>
  rowsOf<{ name: string; value: number }>(
    db,
    sql`select sequencename::text as name, last_value as value from pg_sequences
        where schemaname = current_schema() and last_value is not null`,
  );

export async function setSequence(tx: Db, name: string, value: number): Promise<void> {
  await tx.execute(sql`select setval(quote_ident(${name})::regclass, ${value}::bigint)`);
}

export async function analyze(tx: Db, { name }: Table): Promise<void> {
  await tx.execute(sql`analyze ${sql.identifier(name)}`);
}

/**
 * Ends every grant and personal key, and voids every button. Each job may have had its effect since the backup. A running server may have
 * cached any epoch or revision of the time that was lost, so both leap to a number that counting cannot have reached.
 */
export async function voidPermissions(tx: Db, signingKey: string): Promise<void> {
  for (const table of [grants, logins, personalKeys]) await tx.delete(table);
  const leap = sql`wall_clock() * 1000`;
  await tx.update(setup).set({ signingKey, revision: sql`greatest(${setup.revision} + 1, ${leap})` });
  await tx.update(agents).set({ epoch: sql`greatest(${agents.epoch} + 1, ${leap})` });
  await tx.update(jobs).set({ owner: null, dirty: true });
}

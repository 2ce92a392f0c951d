import type { Database, Db } from '../../store/database/index.ts';
import { migrate } from '../../store/database/migrate.ts';
import {
  analyze,
  appliedMigrations,
  bePatient,
  countRows,
  listTables,
  setSequence,
  writeRows,
} from '../../store/dump.ts';
import { markUnused } from '../../store/lineage.ts';
import { type Header, type Progress, rowsIn } from './format.ts';
import { type Voided, voidWhatWasOpen } from './void.ts';

const WRITTEN_AT_A_TIME = 1024 * 1024;

/**
 * Loads a backup into the schema that it came from, brings that up to date and voids what was open. It
 * is one transaction, so a failure leaves nothing, and no server ever sees an old approval.
 */
export function restore(
  database: Database,
  header: Header,
  rows: AsyncIterator<string>,
  progress: Progress,
): Promise<Voided> {
  return database.transaction(async (tx) => {
    await bePatient(tx);
    await prepareSchema(tx, header);
    await load(tx, header, rows, progress);
    await migrate(tx);
    await markUnused(tx);
    return voidWhatWasOpen(tx, { restore: 'backup', madeAt: header.made_at });
  });
}

async function prepareSchema(tx: Db, { migrations, release }: Header): Promise<void> {
  await migrate(tx, Math.max(...migrations));
  for (const table of await listTables(tx)) {
    if ((await countRows(tx, table)) > 0)
      throw new Error(`The database already holds data, in ${table.name}. Restore into a new one.`);
  }
  const applied = await appliedMigrations(tx);
  if (migrations.some((one) => !applied.includes(one)))
    throw new Error(
      `A newer release of Signoff made this backup (${release}). Restore it with that or a later one.`,
    );
  if (applied.length > migrations.length)
    throw new Error(
      'The database has the tables of a later release than the backup. Restore into a new one.',
    );
}

async function load(tx: Db, header: Header, rows: AsyncIterator<string>, progress: Progress): Promise<void> {
  const tables = await listTables(tx);
  let done = 0;
  for (const { name, columns, rows: count } of header.tables) {
    const table = tables.find((one) => one.name === name);
    if (!table || String(table.columns.map((column) => column.name)) !== String(columns))
      throw new Error(`The backup’s table ${name} is not as Signoff made it.`);
    for (let left = count; left > 0; ) {
      const batch = await take(rows, left);
      await writeRows(tx, table, batch);
      left -= batch.length;
      done += batch.length;
      progress(done, rowsIn(header));
    }
    // Without statistics, the first queries on a large table could run past their time limit.
    if (count > 0) await analyze(tx, table);
  }
  // Reading to the end is also what checks the file's checksum.
  if (!(await rows.next()).done) throw new Error('The backup has more rows than it says.');
  for (const { name, value } of header.sequences) await setSequence(tx, name, value);
}

async function take(rows: AsyncIterator<string>, most: number): Promise<string[]> {
  const batch: string[] = [];
  for (let size = 0; batch.length < most && size < WRITTEN_AT_A_TIME; ) {
    const next = await rows.next();
    if (next.done) throw new Error('The backup is cut short.');
    batch.push(next.value);
    size += next.value.length;
  }
  return batch;
}

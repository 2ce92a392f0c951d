import type { Database, Db } from '../../store/database/index.ts';
import {
  appliedMigrations,
  countRows,
  freeze,
  listTables,
  readRows,
  readSequences,
} from '../../store/dump.ts';
import { asLine, jsonLines } from '../../wire/audit.ts';
import { isoTime } from '../../wire/primitives.ts';
import { VERSION } from '../../wire/version.ts';
import { type Header, type Progress, rowsIn } from './format.ts';

/** Hands `write` the whole database as of one moment, while servers go on using it. */
export function backUp(
  database: Database,
  write: (text: AsyncIterable<string>) => Promise<void>,
  progress: Progress,
): Promise<void> {
  return database.transaction(async (tx) => {
    await freeze(tx);
    await write(textOf(tx, progress));
  });
}

async function* textOf(tx: Db, progress: Progress): AsyncGenerator<string> {
  const migrations = await appliedMigrations(tx);
  if (migrations.length === 0)
    throw new Error('Signoff has never used this database, so there is nothing to back up.');
  const tables = await listTables(tx);
  const header: Header = {
    signoff_backup: 1,
    release: VERSION,
    made_at: isoTime(Date.now()),
    migrations,
    tables: [],
    sequences: await readSequences(tx),
  };
  for (const table of tables) {
    const columns = table.columns.map(({ name }) => name);
    header.tables.push({ name: table.name, columns, rows: await countRows(tx, table) });
  }
  yield jsonLines([header]);

  let done = 0;
  for (const table of tables) {
    for await (const rows of readRows(tx, table)) {
      yield rows.map(asLine).join('');
      done += rows.length;
      progress(done, rowsIn(header));
    }
  }
}

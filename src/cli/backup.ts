import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { loadEnv, readSettings } from '../config/settings.ts';
import { backUp } from '../operations/backup/back-up.ts';
import { writeBackupFile } from './backup-file.ts';
import { nameOfDatabase, showProgress, withDatabase } from './direct.ts';

const USAGE = `Usage: signoff backup FILE

Writes everything in the database to a new file, as of one moment. Servers may go on using PostgreSQL
meanwhile; a server on the embedded database must be stopped first.

The file holds every argument and every private memory, unencrypted. It holds nothing from .env.`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { help: { type: 'boolean', short: 'h' } },
  });
  const [file, ...others] = positionals;
  if (values.help || !file || others.length > 0) {
    console.log(USAGE);
    return values.help ? 0 : 2;
  }
  const settings = readSettings(loadEnv('.'));
  if (existsSync(file)) throw new Error(`${file} exists already. A backup never overwrites a file.`);
  if (!settings.databaseUrl && !existsSync(settings.dataDir))
    throw new Error(`There is no database in ${settings.dataDir}. Set DATABASE_URL or SIGNOFF_DATA_DIR.`);
  await withDatabase(settings, (database) =>
    backUp(database, (text) => writeBackupFile(file, text), showProgress()),
  );
  console.log(`Wrote ${file} from ${nameOfDatabase(settings)}.`);
  return 0;
}

import { pino } from 'pino';
import type { Settings } from '../config/settings.ts';
import type { Progress } from '../operations/backup/format.ts';
import { type Database, openDatabase } from '../store/database/index.ts';

/** Opens the database itself, as it is found and with no limit on a statement's time. */
export async function withDatabase<T>(
  { databaseUrl, dataDir }: Settings,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const [address, parameters] = databaseUrl?.split('?') ?? [];
  const patient = new URLSearchParams(parameters);
  patient.set('query_timeout', '0');
  const url = address && `${address}?${patient.toString().replaceAll('+', '%20')}`;
  const database = await openDatabase({ url, dataDir, log: pino({ level: 'fatal' }), asFound: true });
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}

export const nameOfDatabase = ({ databaseUrl, dataDir }: Settings): string =>
  databaseUrl ? 'the database at DATABASE_URL' : `the embedded database in ${dataDir}`;

/** One line that changes on a terminal, and a line for each tenth in a log. */
export function showProgress(): Progress {
  const { stderr } = process;
  const step = stderr.isTTY ? 1 : 10;
  let shown = 0;
  return (done, all) => {
    const percent = Math.floor((100 * done) / all / step) * step;
    if (percent === shown) return;
    shown = percent;
    const line = `${percent}% of ${all.toLocaleString('en')} rows`;
    stderr.write(stderr.isTTY ? `\r${line}${done === all ? '\n' : ''}` : `${line}\n`);
  };
}

import type { Logger } from 'pino';
import type { Database } from './database.ts';

export type { Connections, Database, Db } from './database.ts';
export { describeDatabaseError, isUnavailable } from './errors.ts';
export { rowsOf } from './rows.ts';

/** Opens and migrates PostgreSQL at `url`, or without one the embedded database in `dataDir`. */
export async function openDatabase(options: {
  url?: string;
  dataDir: string;
  log: Logger;
  /** Leaves the schema as it is found, for a backup or a restore. */
  asFound?: boolean;
}): Promise<Database> {
  const { url, dataDir, log, asFound = false } = options;
  if (url) {
    const { openPostgres } = await import('./postgres.ts');
    return openPostgres(url, log, asFound);
  }
  const { openEmbedded } = await import('./embedded.ts');
  return openEmbedded(dataDir, log, asFound);
}

import { DrizzleQueryError } from 'drizzle-orm/errors';
import { drizzle } from 'drizzle-orm/postgres-js';
import type { Logger } from 'pino';
import type postgres from 'postgres';
import type { Connections, Database, Db } from './database.ts';
import { migrate } from './migrate.ts';
import { openHints } from './postgres-hints.ts';
import { createPool } from './postgres-pool.ts';

const OLDEST_MAJOR = 15;
const JSON_TYPES = [114, 3802];

const drizzleOn = (client: postgres.Sql): Db => drizzle({ client, casing: 'snake_case' });

export async function openPostgres(url: string, log: Logger, asFound: boolean): Promise<Database> {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new Error('DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/DATABASE.');
  }
  await checkAndMigrate(url, log, asFound);

  // Several pools, so that transactions waiting for a lock never take the hot statements' connections.
  const general = createPool(url, { max: 8 });
  const reserved = createPool(url, { max: 4 });
  const hot = createPool(url, { max: 8 }, { query_timeout: 2 });
  for (const type of JSON_TYPES) hot.options.serializers[type] = String;
  const hints = openHints(url, log);

  return {
    kind: 'postgres',
    ...connectionsOf(general),
    reserved: connectionsOf(reserved),
    prepare: (statement) => {
      const options = { prepare: true, simple: false };
      return async (...parameters) => {
        const rows = await hot.unsafe(statement, parameters, options).raw();
        return rows[0]?.[0]?.toString() ?? null;
      };
    },
    notify: hints.notify,
    listen: hints.listen,
    async close() {
      await Promise.all([...[general, reserved, hot].map((pool) => pool.end({ timeout: 2 })), hints.close()]);
    },
  };
}

function connectionsOf(pool: postgres.Sql): Connections {
  const db = drizzleOn(pool);
  return {
    db,
    async transaction(work) {
      let begun = false;
      try {
        return await db.transaction((tx) => {
          begun = true;
          return work(tx);
        });
      } catch (error) {
        // A bare socket error would not show that it was the database that refused.
        throw begun ? error : new DrizzleQueryError('begin', [], error as Error);
      }
    },
  };
}

/** On a connection of its own, without time limits: a migration, or the wait for one, may be long. */
async function checkAndMigrate(url: string, log: Logger, asFound: boolean): Promise<void> {
  const sql = createPool(
    url,
    { max: 1, query_timeout: 0, connection: { lock_timeout: 0, statement_timeout: 0 } },
    { connect_timeout: 5, queue_timeout: 0 },
  );
  try {
    const [fsync] = await sql`show fsync`.values().catch((cause: NodeJS.ErrnoException) => {
      const { host, port } = sql.options;
      const reason = cause.message || cause.code;
      throw new Error(`Cannot connect to PostgreSQL at ${host}:${port} (DATABASE_URL): ${reason}`, { cause });
    });
    const { server_version: version, server_encoding: encoding } = sql.parameters;
    if (Number.parseInt(String(version), 10) < OLDEST_MAJOR) {
      throw new Error(`Signoff needs PostgreSQL ${OLDEST_MAJOR} or later, and this server is ${version}.`);
    }
    if (encoding !== 'UTF8') {
      throw new Error(`Signoff needs a database with the encoding UTF8, and this one has ${encoding}.`);
    }
    if (fsync?.[0] === 'off') log.warn('PostgreSQL runs with fsync off: a power cut can lose decisions');
    if (!asFound) await migrate(drizzleOn(sql));
  } finally {
    await sql.end({ timeout: 1 });
  }
}

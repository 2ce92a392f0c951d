import { DrizzleQueryError } from 'drizzle-orm/errors';
import { drizzle } from 'drizzle-orm/postgres-js';
import type { Logger } from 'pino';
import type postgres from 'postgres';
import type { Connections, Database, Db } from './database.ts';
import { createSchema, migrate } from './migrate.ts';
import { notifiedHints } from './postgres-hints.ts';
import { polledHints } from './postgres-polled-hints.ts';
import { createPool, type Route } from './postgres-pool.ts';
import { type Pool, requireRoom } from './postgres-pooler.ts';
import { findRoute } from './postgres-route.ts';

const JSON_TYPES = [114, 3802];

/** Several pools, so that transactions waiting for a lock never take the hot statements' connections. */
const DIRECT = { general: 8, reserved: 4, hot: 8 };
/** Two processes fit into the 20 connections that PgBouncer has by default. */
const POOLED = { general: 4, reserved: 2, hot: 3 };

const drizzleOn = (pool: Pool): Db => drizzle({ client: pool as postgres.Sql, casing: 'snake_case' });

export async function openPostgres(url: string, log: Logger, asFound: boolean): Promise<Database> {
  const route = await findRoute(url, log);
  await prepareSchema(route, asFound);

  const sizes = route.pooled ? POOLED : DIRECT;
  const general = createPool(route, { max: sizes.general });
  const reserved = createPool(route, { max: sizes.reserved });
  const hot = createPool(route, { max: sizes.hot }, { query_timeout: 2 });
  const pools = [general, reserved, hot];
  for (const type of JSON_TYPES) hot.options.serializers[type] = String;
  const prepare: Database['prepare'] = (statement) => {
    const options = { prepare: true, simple: false };
    return async (...parameters) => {
      const rows = await hot.unsafe(statement, parameters, options).raw();
      return rows[0]?.[0]?.toString() ?? null;
    };
  };
  const hints = route.pooled ? polledHints(prepare, log) : notifiedHints(route, log);
  async function close() {
    await hints.close();
    await Promise.all(pools.map((pool) => pool.end({ timeout: 2 })));
  }

  if (route.pooled && !asFound) {
    await requireRoom(pools).catch((error) => close().then(() => Promise.reject(error)));
    log.info('PostgreSQL is behind a pooler');
  }
  return {
    kind: 'postgres',
    ...connectionsOf(general),
    reserved: connectionsOf(reserved),
    prepare,
    storesHints: route.pooled,
    ...hints,
    close,
  };
}

function connectionsOf(pool: Pool): Connections {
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
async function prepareSchema(route: Route, asFound: boolean): Promise<void> {
  const pool = createPool(
    route,
    { max: 1, query_timeout: 0, settings: { lock_timeout: '0', statement_timeout: '0' } },
    { connect_timeout: 5, queue_timeout: 0 },
  );
  try {
    if (route.schema) await createSchema(drizzleOn(pool), route.schema);
    if (!asFound) await migrate(drizzleOn(pool));
  } finally {
    await pool.end({ timeout: 1 });
  }
}

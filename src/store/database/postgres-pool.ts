import postgres from 'postgres';
import { IDLE_TRANSACTION_MS } from './database.ts';
import { inEachTransaction, type Pool } from './postgres-pooler.ts';
import { type Address, parametersOf } from './postgres-url.ts';

type Options = postgres.Options<Record<string, postgres.PostgresType>>;

/** How the server turned out to be reached. */
export interface Route extends Pick<Address, 'url' | 'startup' | 'schema'> {
  tlsMode: Address['tlsModes'][number];
  /** Something stands between, so a connection may not be one session, and may not get what it asks for at its start. */
  pooled: boolean;
  settings: Record<string, string>;
}

/** Limits in seconds. A hung server is given up on after the query's limit plus the cancel's. */
const LIMITS = { connect_timeout: 2, query_timeout: 5, queue_timeout: 5, cancel_timeout: 1 };
export type Limits = Partial<typeof LIMITS>;

/** What the promises rest on, whatever the defaults of the server, the role or the URL. Each is as `pg_settings` shows it. */
export const PROMISED = {
  synchronous_commit: 'on',
  // The fence reads the epoch after waiting for its lock, which needs a fresh snapshot.
  default_transaction_isolation: 'read committed',
  idle_in_transaction_session_timeout: String(IDLE_TRANSACTION_MS),
  // Longer than an idle transaction may live, so that waiting out a frozen replica is possible.
  lock_timeout: String(2 * IDLE_TRANSACTION_MS),
};
const PREFERRED = { TimeZone: 'UTC', DateStyle: 'ISO', jit: 'off' };

/** Connects on first use, and again after any outage. A limit named in the URL wins over ours. */
export function connect(
  { url, tlsMode, startup }: Pick<Route, 'url' | 'tlsMode' | 'startup'>,
  options: Options,
  limits: Limits = {},
): postgres.Sql {
  const named = parametersOf(url);
  const unnamed = Object.entries({ ...LIMITS, ...limits }).filter(([name]) => !named.has(name));
  const sql = postgres(url, {
    ...Object.fromEntries(unnamed),
    ssl: tlsMode,
    backoff: (attempt) => Math.min(0.05 * attempt, 0.5),
    fetch_types: false,
    onnotice: () => {},
    types: { int8: { to: 20, from: [20], parse: Number, serialize: String } },
    ...options,
  });
  // The driver would add every parameter of the URL that it does not know.
  Object.assign(sql.options, { connection: startup });
  return sql;
}

/** Every statement runs under Signoff's settings, and under `settings` over those. */
export function createPool(
  route: Route,
  { settings: own, ...options }: Options & { settings?: Route['settings'] },
  limits?: Limits,
): Pool {
  const settings = { ...route.settings, ...PREFERRED, ...PROMISED, ...own };
  if (!route.pooled)
    return connect({ ...route, startup: { ...route.startup, ...settings } }, options, limits);
  // A pooler may lose a prepared statement, or the answer to a query that was sent behind another. In session
  // mode a connection that is let go may be given to another process for good.
  const cautious = { prepare: false, max_pipeline: 1, max_lifetime: null };
  return inEachTransaction(connect(route, { ...options, ...cautious }, limits), settings);
}

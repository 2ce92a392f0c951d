import postgres from 'postgres';
import { IDLE_TRANSACTION_MS } from './database.ts';

type Options = postgres.Options<Record<string, postgres.PostgresType>>;

/** Limits in seconds. A hung server is given up on after the query's limit plus the cancel's. */
const LIMITS = { connect_timeout: 2, query_timeout: 5, queue_timeout: 5, cancel_timeout: 1 };
export type Limits = Partial<typeof LIMITS>;

/** What the promises rest on, whatever the server's or the role's defaults are. */
const SESSION = {
  synchronous_commit: 'on',
  // The fence reads the epoch after waiting for its lock, which needs a fresh snapshot.
  default_transaction_isolation: 'read committed',
  idle_in_transaction_session_timeout: IDLE_TRANSACTION_MS,
  // Longer than an idle transaction may live, so that waiting out a frozen replica is possible.
  lock_timeout: 2 * IDLE_TRANSACTION_MS,
  TimeZone: 'UTC',
  DateStyle: 'ISO',
  jit: 'off',
} as const;

/** Connects on first use, and again after any outage. A limit named in the URL wins over ours. */
export function createPool(url: string, options: Options, limits: Limits = {}): postgres.Sql {
  const named = new URLSearchParams(url.split('?')[1]);
  const unnamed = Object.entries({ ...LIMITS, ...limits }).filter(([name]) => !named.has(name));
  return postgres(url, {
    ...Object.fromEntries(unnamed),
    backoff: (attempt) => Math.min(0.05 * attempt, 0.5),
    fetch_types: false,
    onnotice: () => {},
    types: { int8: { to: 20, from: [20], parse: Number, serialize: String } },
    ...options,
    connection: {
      application_name: named.get('application_name') ?? 'signoff',
      ...SESSION,
      ...options.connection,
    },
  });
}

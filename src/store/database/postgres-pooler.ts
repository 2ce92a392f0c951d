import pTimeout from 'p-timeout';
import type postgres from 'postgres';

type Query = postgres.PendingQuery<postgres.Row[]>;
type Rows = Awaited<Query>;

/** As much of the driver as Drizzle and the prepared statements use. */
export interface Pool extends Pick<postgres.Sql, 'options' | 'end'> {
  unsafe(text: string, values?: string[], options?: { prepare: boolean; simple: boolean }): Statement;
  begin(work: (tx: postgres.TransactionSql) => Promise<unknown>): Promise<unknown>;
}

interface Statement extends PromiseLike<Rows> {
  values(): PromiseLike<unknown[][]>;
  raw(): PromiseLike<(Buffer | null)[][]>;
}

const GATHER_MS = 5_000;

const quoted = (text: string) => `E'${text.replace(/['\\]/g, '$&$&')}'`;
/** A search path is a list of names, which quotes would turn into one. */
const setLocal = (name: string, value: string) =>
  `set local "${name}" = ${name === 'search_path' ? value : quoted(value)}`;

/**
 * Behind a pooler only a transaction is sure of its session, so each makes the settings for itself, and a lone
 * statement shares a transaction with them. Nothing is left on the session for the pooler's next client.
 */
export function inEachTransaction(sql: postgres.Sql, settings: Record<string, string>): Pool {
  const pairs = Object.entries(settings);
  // The first query fixes a transaction's isolation, so the default would be set too late.
  const isolate = `set transaction_isolation = '${settings.default_transaction_isolation}'`;
  // SET is no query, so a backup can still choose another isolation. Outside BEGIN it would log a warning.
  const afterBegin = [isolate, ...pairs.map(([name, value]) => setLocal(name, value))].join('; ');
  const beforeLone = `select ${pairs.map(([name, value]) => `set_config(${quoted(name)}, ${quoted(value)}, true)`)}`;
  async function run<Q extends object>(query: Q): Promise<Awaited<Q>> {
    const before = [isolate, beforeLone].map((text) => sql.unsafe(text, [], { simple: false }));
    return (await sql.batch([...before, query as Query])).at(-1) as Awaited<Q>;
  }

  return {
    options: sql.options,
    end: sql.end,
    begin: (work) => sql.begin((tx) => tx.unsafe(afterBegin).then(() => work(tx))),
    unsafe(text, parameters = []) {
      const query = sql.unsafe(text, parameters, { simple: false });
      return {
        // biome-ignore lint/suspicious/noThenProperty: like the driver's own queries, it runs when it is awaited
        then: (resolve, reject) => run(query).then(resolve, reject),
        values: () => run(query.values()),
        raw: () => run(query.raw()),
      };
    },
  };
}

/**
 * The pools keep a person's stop from waiting behind an agent only if the pooler can serve all of their
 * connections at once. In session mode this also takes them, for as long as the process runs.
 */
export async function requireRoom(pools: Pool[]): Promise<void> {
  const connections = pools.flatMap((pool) => Array.from({ length: pool.options.max }, () => pool));
  let served = 0;
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const holding = connections.map((pool) =>
    pool.begin(async () => {
      if (++served === connections.length) release();
      await released;
    }),
  );
  try {
    await pTimeout(Promise.all(holding), { milliseconds: GATHER_MS });
  } catch (cause) {
    throw new Error(
      `The pooler at DATABASE_URL served ${served} connections at once, and each Signoff process needs ${connections.length}, so that a stop never waits behind an agent. Raise its pool size (default_pool_size in PgBouncer), or connect to PostgreSQL itself.`,
      { cause },
    );
  } finally {
    release();
  }
}

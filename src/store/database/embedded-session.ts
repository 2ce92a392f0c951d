import { setImmediate } from 'node:timers/promises';
import { Mutex, type messages, type PGlite, protocol, type Transaction } from '@electric-sql/pglite';
import { DrizzleQueryError } from 'drizzle-orm/errors';
import { type Database, IDLE_TRANSACTION_MS } from './database.ts';

const { serialize } = protocol;

type Query = Transaction['query'];

/** PGlite's one connection, taken in turns. */
export interface Session extends Pick<Database, 'prepare' | 'close'> {
  query: Query;
  transaction<T>(work: (tx: { query: Query }) => Promise<T>): Promise<T>;
}

export function createSession(engine: PGlite): Session {
  const turns = new Mutex();
  let statements = 0;

  /** PGlite never really waits, so without the pause a run of queries would starve timers and I/O. */
  const inTurn = <T>(work: () => Promise<T>): Promise<T> =>
    turns.runExclusive(async () => {
      await setImmediate();
      if (engine.closed)
        throw Object.assign(new Error('The database is closed'), { code: 'CONNECTION_ENDED' });
      return work();
    });

  /** After an error, the backend ignores everything until it is sent a Sync. */
  const exchange = (...requests: Uint8Array[]) =>
    engine.execProtocolStream(Buffer.concat([...requests, serialize.sync()]), { syncToFs: false });

  return {
    query: (...parameters) => inTurn(() => engine.query(...parameters)),
    transaction: (work) => inTurn(() => engine.transaction((tx) => whileBusy(tx, work))),
    prepare(text) {
      const name = `hot_${statements++}`;
      let parsed = false;
      return (...values) =>
        inTurn(async () => {
          if (!parsed) await exchange(serialize.parse({ name, text }));
          parsed = true;
          const replies = await exchange(serialize.bind({ statement: name, values }), serialize.execute());
          const row = replies.find((reply) => reply.name === 'dataRow');
          return (row as messages.DataRowMessage | undefined)?.fields[0] ?? null;
        }).catch((cause) => {
          throw new DrizzleQueryError(text, [], cause);
        });
    },
    close: () => inTurn(() => engine.close()),
  };
}

/**
 * Gives up on a transaction that sends nothing, as PostgreSQL does. Everything else waits behind it,
 * so one that awaited the outer `db` would otherwise wait for ever.
 */
function whileBusy<T>(tx: Transaction, work: (tx: { query: Query }) => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const idle = setTimeout(
      () =>
        reject(new Error('A transaction sat idle and was rolled back. Does it use `db` in place of `tx`?')),
      IDLE_TRANSACTION_MS,
    );
    const query: Query = async (...parameters) => {
      idle.refresh();
      await setImmediate();
      return tx.query<never>(...parameters).finally(() => idle.refresh());
    };
    work({ query })
      .then(resolve, reject)
      .finally(() => clearTimeout(idle));
  });
}

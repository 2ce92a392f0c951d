import { setImmediate } from 'node:timers/promises';
import { type messages, type PGlite, protocol, type Transaction } from '@electric-sql/pglite';
import { DrizzleQueryError } from 'drizzle-orm/errors';
import PQueue from 'p-queue';
import { type Database, IDLE_TRANSACTION_MS } from './database.ts';
import { namingFullDisk } from './embedded-disk.ts';

const { serialize } = protocol;

type Query = Transaction['query'];

export interface Client {
  query: Query;
  transaction<T>(work: (tx: { query: Query }) => Promise<T>): Promise<T>;
}

/** PGlite's one connection, with a queue in which `reserved` goes first. */
export interface Session extends Pick<Database, 'prepare' | 'close'> {
  general: Client;
  reserved: Client;
}

const PRIORITY = { general: 0, reserved: 1 };

export function createSession(engine: PGlite, folder: string): Session {
  const queue = new PQueue({ concurrency: 1 });
  let statements = 0;

  /** PGlite never really waits, so without the pause a run of queries would starve timers and I/O. */
  const queued = <T>(work: () => Promise<T>, priority = PRIORITY.general): Promise<T> =>
    queue.add(
      async () => {
        await setImmediate();
        if (engine.closed)
          throw Object.assign(new Error('The database is closed'), { code: 'CONNECTION_ENDED' });
        return work().catch((error) => Promise.reject(namingFullDisk(error, folder)));
      },
      { priority },
    );

  const clientAt = (priority: number): Client => ({
    query: (...parameters) => queued(() => engine.query(...parameters), priority),
    transaction: (work) => queued(() => engine.transaction((tx) => whileBusy(tx, work)), priority),
  });

  /** After an error, the backend ignores everything until it is sent a Sync. */
  const exchange = (...requests: Uint8Array[]) =>
    engine.execProtocolStream(Buffer.concat([...requests, serialize.sync()]), { syncToFs: false });

  return {
    general: clientAt(PRIORITY.general),
    reserved: clientAt(PRIORITY.reserved),
    prepare(text) {
      const name = `hot_${statements++}`;
      let parsed = false;
      return (...values) =>
        queued(async () => {
          if (!parsed) await exchange(serialize.parse({ name, text }));
          parsed = true;
          const replies = await exchange(serialize.bind({ statement: name, values }), serialize.execute());
          const row = replies.find((reply) => reply.name === 'dataRow');
          return (row as messages.DataRowMessage | undefined)?.fields[0] ?? null;
        }).catch((cause) => {
          throw new DrizzleQueryError(text, [], cause);
        });
    },
    close: () => queued(() => engine.close()),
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

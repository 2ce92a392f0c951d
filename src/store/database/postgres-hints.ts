import type { Logger } from 'pino';
import type { Database } from './database.ts';
import { describeDatabaseError } from './errors.ts';
import { createPool } from './postgres-pool.ts';

const CHANNEL = 'signoff';
const HEARTBEAT_MS = 1000;
/** PostgreSQL refuses a longer payload, and would refuse the hints sent along with it. */
const MAX_HINT_BYTES = 7999;

/** Sends and hears hints on one connection, so that a process wakes no second backend of its own. */
export function openHints(url: string, log: Logger): Pick<Database, 'notify' | 'listen' | 'close'> {
  const listeners: { onHint: (payload: string) => void; onConnect: () => void }[] = [];
  const unsent = new Set<string>();
  let sending: Promise<void> | undefined;
  let heartbeat: NodeJS.Timeout | undefined;
  /** The backend that is listening for us. */
  let backend: number | undefined;
  let closed = false;

  const sql = createPool(url, {
    max: 1,
    max_lifetime: null,
    // A hint need not reach the disk, and NOTIFY holds a server-wide lock until its commit ends.
    connection: { synchronous_commit: 'off' },
    onclose() {
      if (backend !== undefined && !closed) log.warn('lost the connection to PostgreSQL; reconnecting');
      backend = undefined;
    },
    onnotify(_channel, payload, sender) {
      if (sender === backend) return;
      for (const { onHint } of listeners) onHint(payload);
    },
  });

  /** Hints that arrive while one statement is under way share the next. */
  async function send() {
    do {
      const batch = [...unsent];
      unsent.clear();
      await sql`select pg_notify(${CHANNEL}, hint) from unnest(${batch}::text[]) as hint`.catch((error) =>
        log.debug({ reason: describeDatabaseError(error) }, 'hints to other processes were lost'),
      );
    } while (unsent.size > 0);
    sending = undefined;
  }

  /** Repeated, since only traffic shows that a connection has died in silence. */
  async function subscribe() {
    const { pid } = (await sql.unsafe(`listen ${CHANNEL}`)).state;
    if (pid === backend) return;
    backend = pid;
    for (const { onConnect } of listeners) onConnect();
  }

  async function resubscribe() {
    await subscribe().catch((error) =>
      log.debug({ reason: describeDatabaseError(error) }, 'not yet listening for hints again'),
    );
    if (!closed) heartbeat?.refresh();
  }

  return {
    notify(payload) {
      if (closed || Buffer.byteLength(payload) > MAX_HINT_BYTES) return;
      unsent.add(payload);
      sending ??= send();
    },
    async listen(onHint, onConnect) {
      await subscribe();
      heartbeat ??= setTimeout(resubscribe, HEARTBEAT_MS);
      listeners.push({ onHint, onConnect });
      onConnect();
    },
    async close() {
      closed = true;
      clearTimeout(heartbeat);
      await sending;
      await sql.end({ timeout: 1 });
    },
  };
}

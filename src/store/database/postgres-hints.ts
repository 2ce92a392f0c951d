import type { Logger } from 'pino';
import { createHints, type Hints } from './hints.ts';
import { connect, type Route } from './postgres-pool.ts';

const CHANNEL = 'signoff';
const HEARTBEAT_MS = 1000;

/** Sends and hears hints on one connection, so that a process wakes no second backend of its own. */
export const notifiedHints = (route: Route, log: Logger): Hints =>
  createHints(log, (listener) => {
    /** The backend that is listening for us. */
    let backend: number | undefined;
    // A hint need not reach the disk, and NOTIFY holds a server-wide lock until its commit ends.
    const startup = { ...route.startup, synchronous_commit: 'off' };
    const sql = connect(
      { ...route, startup },
      {
        max: 1,
        max_lifetime: null,
        onclose() {
          if (backend !== undefined) log.warn('lost the connection to PostgreSQL; reconnecting');
          backend = undefined;
        },
        onnotify(_channel, payload, sender) {
          if (sender !== backend) listener.onHint(payload);
        },
      },
    );

    return {
      send: (hints) => sql`select pg_notify(${CHANNEL}, hint) from unnest(${hints}::text[]) as hint`,
      // Repeated, since only traffic shows that a connection has died in silence.
      everyMs: HEARTBEAT_MS,
      async receive() {
        const { pid } = (await sql.unsafe(`listen ${CHANNEL}`)).state;
        if (pid === backend) return;
        backend = pid;
        listener.onGap();
      },
      close() {
        backend = undefined;
        return sql.end({ timeout: 1 });
      },
    };
  });

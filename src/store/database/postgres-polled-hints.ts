import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import type { Database } from './database.ts';
import { createHints, type Hints } from './hints.ts';

const POLL_MS = 100;
const ROWS_KEPT = 2000;

/** The lock makes rows commit in the order of their numbers, so a reader needs only the last that it saw. */
const ADD = `
  with added as (
    insert into hints (sender, payloads) select $1, $2::json from pg_advisory_xact_lock(4, 0) returning number)
  delete from hints where number <= (select number from added) - ${ROWS_KEPT}`;

const READ = `
  select json_build_object(
    'last', (select coalesce(max(number), 0) from hints),
    'rows', array(select case when sender = $1 then '[]' else payloads end from hints where number > $2::bigint order by number))`;

/** Behind a pooler LISTEN may hear nothing, so hints go through a table that keeps the latest of them. */
export function polledHints(prepare: Database['prepare'], log: Logger): Hints {
  const [add, read] = [prepare(ADD), prepare(READ)];
  const sender = randomUUID();
  let seen = Number.MAX_SAFE_INTEGER;

  return createHints(log, (listener) => ({
    send: (hints) => add(sender, JSON.stringify(hints)),
    everyMs: POLL_MS,
    async receive() {
      const { last, rows }: { last: number; rows: string[][] } = JSON.parse(
        String(await read(sender, String(seen))),
      );
      // Rows went before they were read, or a crash of the server emptied the table.
      if (rows.length !== last - seen) listener.onGap();
      seen = last;
      for (const hint of rows.flat()) listener.onHint(hint);
    },
  }));
}

import type { Database } from './database/index.ts';

/** Notes that lapse by themselves. Every call through the MCP gateway reads one, so they are prepared. */
export function expiringNotes(database: Database) {
  const read = database.prepare('select value from notes where key = $1 and until > signoff_now()');
  const write = database.prepare(
    `insert into notes (key, value, until) values ($1, $2, $3::text::bigint)
     on conflict (key) do update set value = excluded.value, until = excluded.until`,
  );
  const erase = database.prepare('delete from notes where key = $1 and value = $2');
  return {
    read: async (key: string) => (await read(key)) ?? undefined,
    write: async (key: string, value: string, until: number) => void (await write(key, value, String(until))),
    /** Leaves a note alone that has been given another value since. */
    erase: async (key: string, value: string) => void (await erase(key, value)),
  };
}

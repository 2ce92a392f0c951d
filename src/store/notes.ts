import { eq, sql } from 'drizzle-orm';
import type { Db } from './database/index.ts';
import { NOW } from './sql.ts';
import { notes } from './tables/setup.ts';

const DAY_MS = 86_400_000;

/** Small durable facts under a prefix of their own. */
export function notebookOf(db: Db, prefix: string) {
  const keyOf = (key: string) => `${prefix}/${key}`;
  return {
    async read(key: string): Promise<string | undefined> {
      const [note] = await db
        .select()
        .from(notes)
        .where(eq(notes.key, keyOf(key)));
      return note?.value;
    },
    async write(key: string, value: string): Promise<void> {
      await db
        .insert(notes)
        .values({ key: keyOf(key), value })
        .onConflictDoUpdate({ target: notes.key, set: { value } });
    },
    async erase(key: string): Promise<void> {
      await db.delete(notes).where(eq(notes.key, keyOf(key)));
    },
    /** True for the first caller with this key in a day, on any replica. */
    async first(key: string): Promise<boolean> {
      const note = { key: keyOf(key), value: '', until: sql`${NOW} + ${DAY_MS}::bigint` };
      return (
        (await db.insert(notes).values(note).onConflictDoNothing().returning({ key: notes.key })).length > 0
      );
    },
  };
}

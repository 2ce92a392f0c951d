import { and, eq, gt } from 'drizzle-orm';
import type { Database, Db } from './database/index.ts';
import { IN_A_DAY, NOW } from './sql.ts';
import { mcpCancellations, mcpResults } from './tables/mcp.ts';

/** Every call through the gateway reads one, so the statements are prepared. */
export function owedCalls(database: Database) {
  const read = database.prepare(
    'select call from mcp_requests where fingerprint = $1 and until > signoff_now()',
  );
  const write = database.prepare(
    `insert into mcp_requests (fingerprint, call, until) values ($1, $2, $3::text::bigint)
     on conflict (fingerprint) do update set call = excluded.call, until = excluded.until`,
  );
  const erase = database.prepare('delete from mcp_requests where fingerprint = $1 and call = $2');
  return {
    read: async (fingerprint: string) => (await read(fingerprint)) ?? undefined,
    write: async (fingerprint: string, call: string, until: number) =>
      void (await write(fingerprint, call, String(until))),
    /** Leaves a fingerprint alone that has been given another call since. */
    erase: async (fingerprint: string, call: string) => void (await erase(fingerprint, call)),
  };
}

export async function writeResult(db: Db, row: typeof mcpResults.$inferInsert): Promise<void> {
  await db.insert(mcpResults).values(row).onConflictDoUpdate({ target: mcpResults.call, set: row });
}

export async function findResult(db: Db, call: string): Promise<string | undefined> {
  const [row] = await db
    .select()
    .from(mcpResults)
    .where(and(eq(mcpResults.call, call), gt(mcpResults.until, NOW)));
  return row?.result;
}

export async function addCancellation(db: Db, request: string): Promise<void> {
  await db.insert(mcpCancellations).values({ request, until: IN_A_DAY }).onConflictDoNothing();
}

export const isCancelled = async (db: Db, request: string): Promise<boolean> =>
  (await db.$count(mcpCancellations, eq(mcpCancellations.request, request))) > 0;

import { and, eq, gt } from 'drizzle-orm';
import type { Database, Db } from './database/index.ts';
import { IN_A_DAY, NOW } from './sql.ts';
import { mcpCancellations, mcpResults } from './tables/mcp.ts';

export interface OwedCall {
  call: string;
  attendedAt: number | null;
}

/** Every call through the gateway reads these, so the statements are prepared. */
export function owedCalls(database: Database) {
  const read = database.prepare(
    `select json_agg(owed)::text from (
       select call, attended_at as "attendedAt" from mcp_requests
       where fingerprint = $1 and until > signoff_now() order by until) as owed`,
  );
  const write = database.prepare(
    `insert into mcp_requests (fingerprint, call, until, attended_at)
     values ($1, $2, $3::text::bigint, case when $4::text::boolean then signoff_now() end)
     on conflict (fingerprint, call) do update set attended_at = excluded.attended_at`,
  );
  const attend = database.prepare(
    `update mcp_requests set attended_at = signoff_now()
     from json_to_recordset($1::text::json) as waiting(fingerprint text, call text)
     where (mcp_requests.fingerprint, mcp_requests.call) = (waiting.fingerprint, waiting.call) and attended_at is not null`,
  );
  const erase = database.prepare('delete from mcp_requests where fingerprint = $1 and call = $2');
  return {
    read: async (fingerprint: string): Promise<OwedCall[]> => JSON.parse((await read(fingerprint)) ?? '[]'),
    write: async (fingerprint: string, call: string, until: number, attended: boolean) =>
      void (await write(fingerprint, call, String(until), String(attended))),
    attend: async (rows: { fingerprint: string; call: string }[]) =>
      void (await attend(JSON.stringify(rows))),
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

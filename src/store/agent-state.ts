import { and, count, gt, lte, sql, sum } from 'drizzle-orm';
import type { Usage } from '../rules/calls/allowances.ts';
import type { AgentState } from '../rules/facts.ts';
import type { Hold } from '../rules/holds.ts';
import type { Database, Db } from './database/index.ts';
import { isAmong, NOW } from './sql.ts';
import { denials, spendings } from './tables/calls.ts';
import { teamsActivities } from './tables/chat.ts';
import { mcpCancellations, mcpRequests, mcpResults } from './tables/mcp.ts';
import { holds } from './tables/setup.ts';

export interface AgentStateRow extends Omit<AgentState, 'agent' | 'rulebook' | 'namingKey'> {
  revision: number;
  pending: number;
  now: number;
}

export async function readAgentState(db: Db, agent: string): Promise<AgentStateRow> {
  const [row] = await db.select({ agentState: sql<string>`read_agent` }).from(sql`read_agent(${agent})`);
  return JSON.parse(row?.agentState ?? '{}');
}

export function epochReader(database: Database): (agents: string[]) => Promise<(number | null)[]> {
  const read = database.prepare(
    'select json_agg((select epoch from agents where name = wanted))::text from json_array_elements_text($1::text::json) as wanted',
  );
  return async (agents) => JSON.parse((await read(JSON.stringify(agents))) ?? '[]');
}

/** Of an agent's doubts and denials, those of these calls. */
export async function readPrecedents(
  db: Db,
  fingerprints: string[],
): Promise<Pick<AgentState, 'doubts' | 'denials'>> {
  const doubts = await db
    .select({ fingerprint: sql<string>`fingerprint` })
    .from(sql`json_array_elements_text(${JSON.stringify(fingerprints)}::text::json) as fingerprint`)
    .where(sql`exists (select from calls where state = 'unknown' and terms->>'fingerprint' = fingerprint)`);
  return {
    doubts: doubts.map(({ fingerprint }) => fingerprint),
    denials: await db
      .select()
      .from(denials)
      .where(and(isAmong(denials.fingerprint, fingerprints), gt(denials.until, NOW))),
  };
}

export const allHolds = (db: Db): Promise<Hold[]> => db.select().from(holds).orderBy(holds.at);

/** Locks these limits and grants until the transaction ends, since agents share a rule's limit. */
export async function lockUsage(tx: Db, keys: string[], now: number): Promise<Usage> {
  for (const key of keys.toSorted()) await tx.execute(sql`select pg_advisory_xact_lock(3, hashtext(${key}))`);
  return readUsage(tx, keys, now);
}

export async function readUsage(db: Db, keys: string[], now: number): Promise<Usage> {
  if (keys.length === 0) return new Map();
  const rows = await db
    .select({ key: spendings.key, calls: count(), sum: sum(spendings.amount).mapWith(Number) })
    .from(spendings)
    .where(and(isAmong(spendings.key, keys), gt(spendings.until, now)))
    .groupBy(spendings.key);
  return new Map(rows.map((row) => [row.key, row]));
}

/** Deletes what no longer counts. */
export async function dropLapsed(db: Db): Promise<void> {
  for (const table of [spendings, denials, mcpRequests, mcpResults, mcpCancellations, teamsActivities])
    await db.delete(table).where(lte(table.until, NOW));
}

import { and, eq, gt, lte, sql } from 'drizzle-orm';
import { entryName, userOf } from '../config/agent-names.ts';
import type { Denial } from '../rules/calls/allowances.ts';
import type { AgentState } from '../rules/facts.ts';
import type { Hold } from '../rules/holds.ts';
import type { Database, Db } from './database/index.ts';
import { findKeys } from './keys.ts';
import { dropLapsedSpendings } from './spendings.ts';
import { isAmong, NOW } from './sql.ts';
import { denials } from './tables/calls.ts';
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
  const state: AgentStateRow = JSON.parse(row?.agentState ?? '{}');
  if (userOf(agent) === undefined) return state;
  // After the epoch, so neither is older than it. A hold from before the entry had `users` names only the entry.
  const [keys, wider] = await Promise.all([
    findKeys(db, { agent }),
    db
      .select()
      .from(holds)
      .where(and(eq(holds.agent, entryName(agent)), eq(holds.scope, 'agent'))),
  ]);
  return { ...state, keys: keys.map(({ digest }) => digest), holds: [...wider, ...state.holds] };
}

export function epochReader(database: Database): (agents: string[]) => Promise<(number | null)[]> {
  const read = database.prepare(
    'select json_agg((select epoch from agents where name = wanted))::text from json_array_elements_text($1::text::json) as wanted',
  );
  return async (agents) => JSON.parse((await read(JSON.stringify(agents))) ?? '[]');
}

/** The denials that stand against these calls. */
export const readDenials = (db: Db, fingerprints: string[]): Promise<Denial[]> =>
  db
    .select()
    .from(denials)
    .where(and(isAmong(denials.fingerprint, fingerprints), gt(denials.until, NOW)));

export const allHolds = (db: Db): Promise<Hold[]> => db.select().from(holds).orderBy(holds.at);

/** Deletes what no longer counts. */
export async function dropLapsed(db: Db): Promise<void> {
  await dropLapsedSpendings(db);
  for (const table of [denials, mcpRequests, mcpResults, mcpCancellations, teamsActivities])
    await db.delete(table).where(lte(table.until, NOW));
}

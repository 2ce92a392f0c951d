import { sql } from 'drizzle-orm';
import type { Db } from './database/index.ts';
import { isAmong } from './sql.ts';
import { agents } from './tables/setup.ts';

/** Some agents by name, or all of them. */
export type Scope = readonly string[] | 'all';

/** Each lock takes a slot in a table that the whole server shares. */
const MOST_AGENT_LOCKS = 32;

/**
 * Waits for every write under way for these agents, and keeps out new ones until the transaction ends.
 * Returns the time at which it had them.
 */
export async function takeFence(tx: Db, scope: Scope): Promise<number> {
  const names = scope === 'all' || scope.length > MOST_AGENT_LOCKS ? null : JSON.stringify(scope.toSorted());
  const [row] = await tx
    .select({ now: sql`take_fence`.mapWith(Number) })
    .from(sql`take_fence(${names}::text::json)`);
  return row?.now ?? 0;
}

/** Throws while the database may have gone back in time. Taking a fence does the same. */
export async function requireLineage(tx: Db): Promise<void> {
  await tx.execute(sql`select require_lineage()`);
}

/** Fails every write that was decided on what was true before this transaction. */
export async function raiseEpochs(tx: Db, scope: Scope): Promise<void> {
  if (scope.length === 0) return;
  await tx
    .update(agents)
    .set({ epoch: sql`${agents.epoch} + 1` })
    .where(scope === 'all' ? undefined : isAmong(agents.name, scope));
}

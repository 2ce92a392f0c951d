import { sql } from 'drizzle-orm';
import { IDLE_TRANSACTION_MS } from './database/database.ts';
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

/**
 * Takes their locks from replicas that fell silent between the messages of one statement. PostgreSQL calls such a
 * session active, so none of its own time limits ends it. A backup, which may wait like this for its disk, holds no such lock.
 */
export async function endSilentTransactions(db: Db): Promise<void> {
  await db.execute(sql`
    select pg_terminate_backend(pid) from pg_stat_activity as session
    where datname = current_database() and usename = current_user
      and application_name = current_setting('application_name') and state = 'active' and wait_event = 'ClientRead'
      and state_change < now() - ${IDLE_TRANSACTION_MS}::int * interval '1 ms'
      and (backend_xid is not null or exists (select from pg_locks where pid = session.pid and locktype = 'advisory'))`);
}

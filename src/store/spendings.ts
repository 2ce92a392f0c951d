import { and, count, eq, gt, ne, sql, sum } from 'drizzle-orm';
import type { Carryover, Usage } from '../rules/calls/allowances.ts';
import type { Db } from './database/index.ts';
import { isAmong, NOW } from './sql.ts';
import { spendings } from './tables/calls.ts';

/** Locks these limits and grants until the transaction ends, since agents share a rule's limit. */
export async function lockUsage(tx: Db, keys: string[], now: number, except?: string): Promise<Usage> {
  for (const key of keys.toSorted()) await tx.execute(sql`select pg_advisory_xact_lock(3, hashtext(${key}))`);
  return readUsage(tx, keys, now, except);
}

/** `except` is the call that is being judged, which must not stand in its own way. */
export async function readUsage(db: Db, keys: string[], now: number, except = ''): Promise<Usage> {
  if (keys.length === 0) return new Map();
  const rows = await db
    .select({ key: spendings.key, calls: count(), sum: sum(spendings.amount).mapWith(Number) })
    .from(spendings)
    .where(and(isAmong(spendings.key, keys), gt(spendings.until, now), ne(spendings.call, except)))
    .groupBy(spendings.key);
  return new Map(rows.map((row) => [row.key, row]));
}

export const releaseSpendings = (tx: Db, refs: string[]) =>
  tx.delete(spendings).where(isAmong(spendings.call, refs));

/** A call that already counts under the new key, as after a rollback, counts once. */
export async function carrySpendings(tx: Db, carryovers: Carryover[]): Promise<void> {
  for (const { from, to, longerBy, keepsAmounts } of carryovers) {
    const carried = {
      call: spendings.call,
      key: sql<string>`${to}::text`.as('key'),
      amount: sql<number>`${keepsAmounts ? spendings.amount : sql`0`}`.as('amount'),
      until: sql<number>`${spendings.until} + ${String(longerBy)}::text::bigint`.as('until'),
    };
    const counting = and(eq(spendings.key, from), gt(spendings.until, NOW));
    await tx
      .insert(spendings)
      .select(tx.select(carried).from(spendings).where(counting))
      .onConflictDoNothing();
  }
}

import { and, count, eq, gt, like, ne, type SQL, sql } from 'drizzle-orm';
import { BUDGET_PREFIX } from '../config/catalog.ts';
import type { Spending, Usage } from '../rules/calls/allowances.ts';
import type { Carryover } from '../rules/calls/carryovers.ts';
import type { Db } from './database/index.ts';
import { isAmong, NOW } from './sql.ts';
import { spendings, spendingTotals } from './tables/calls.ts';

/** As decimals, since a long sum of doubles drifts. */
const SUM = sql`coalesce(sum(${spendings.amount}::numeric), 0)`.mapWith(Number);

/** Until the transaction ends, since agents share a limit or a budget. */
const lock = (tx: Db, keys: string[]) =>
  tx.execute(
    sql`select lock_allowances(array(select json_array_elements_text(${JSON.stringify(keys)}::text::json)))`,
  );

export async function lockUsage(tx: Db, keys: string[], now: number, except?: string): Promise<Usage> {
  await lock(tx, keys);
  return readUsage(tx, keys, now, except);
}

const counting = (keys: string[], now: number, except: string) =>
  and(isAmong(spendings.key, keys), gt(spendings.until, now), ne(spendings.call, except));

/** `except` is the call that is being judged, which must not stand in its own way. */
export async function readUsage(db: Db, keys: string[], now: number, except = ''): Promise<Usage> {
  if (keys.length === 0) return new Map();
  const rows = await db
    .select({ key: spendings.key, calls: count(), sum: SUM })
    .from(spendings)
    .where(counting(keys, now, except))
    .groupBy(spendings.key);
  return new Map(rows.map((row) => [row.key, row]));
}

/** What counts under one key, and whether this channel may know of all of it. */
export async function readUsageIn(db: Db, key: string, now: number, channel: string | null) {
  const isKnown = sql<boolean>`coalesce(bool_and((${spendings.channel} = ${channel}::text) is true), true)`;
  const [row] = await db
    .select({ calls: count(), sum: SUM, isKnown })
    .from(spendings)
    .where(counting([key], now, ''));
  return row ?? { calls: 0, sum: 0, isKnown: true };
}

/** A total that is missing is counted afresh, so whatever adds spendings without adding to one drops it. */
async function dropTotals(tx: Db, keys: string[], which: SQL): Promise<void> {
  await lock(tx, keys);
  await tx.delete(spendingTotals).where(which);
}

/** A call's later spending under a key takes the place of its earlier one. */
export async function writeSpendings(tx: Db, rows: Spending[]): Promise<void> {
  const keys = rows.map(({ key }) => key);
  await dropTotals(tx, keys, isAmong(spendingTotals.key, keys));
  await tx
    .insert(spendings)
    .values(rows)
    .onConflictDoUpdate({
      target: [spendings.call, spendings.key],
      set: { amount: sql`excluded.amount`, until: sql`excluded.until` },
    });
}

export const releaseSpendings = (tx: Db, refs: string[]) =>
  tx.delete(spendings).where(isAmong(spendings.call, refs));

export const releaseBudgets = (tx: Db, refs: string[]) =>
  tx.delete(spendings).where(and(isAmong(spendings.call, refs), like(spendings.key, `${BUDGET_PREFIX}%`)));

/** A call that already counts under the new key, as after a rollback, counts once. */
export async function carrySpendings(tx: Db, carryovers: Carryover[]): Promise<void> {
  const keys = carryovers.map(({ to }) => to);
  await dropTotals(tx, keys, isAmong(sql`allowance_of(${spendingTotals.key})`, keys));
  for (const { from, to, longerBy, keepsAmounts, keepsParties } of carryovers) {
    const party = keepsParties ? sql`substr(${spendings.key}, length(${from}::text) + 1)` : sql`''`;
    const carried = {
      call: spendings.call,
      key: sql<string>`${to}::text || ${party}`.as('key'),
      amount: sql<number>`${keepsAmounts ? spendings.amount : sql`0`}`.as('amount'),
      until: sql<number>`${spendings.until} + ${String(longerBy)}::text::bigint`.as('until'),
      channel: spendings.channel,
    };
    const isCarried = and(eq(sql`allowance_of(${spendings.key})`, from), gt(spendings.until, NOW));
    await tx
      .insert(spendings)
      .select(tx.select(carried).from(spendings).where(isCarried))
      .onConflictDoNothing();
  }
}

export async function copySpendings(tx: Db, pairs: { from: string; to: string }[]): Promise<void> {
  const keys = pairs.map(({ to }) => to);
  await dropTotals(tx, keys, isAmong(spendingTotals.key, keys));
  await tx.execute(sql`
    insert into spendings (call, key, amount, until, channel)
    select call, pair."to", amount, until, channel
    from json_to_recordset(${JSON.stringify(pairs)}::text::json) as pair("from" text, "to" text)
    join spendings on key = pair."from"
    on conflict do nothing`);
}

/** It passes over locked rows, so it cannot deadlock with a batch that renews them. */
export async function dropLapsedSpendings(db: Db): Promise<void> {
  for (const table of [spendings, spendingTotals]) {
    const lapsed = sql`select ctid from ${table} where until <= (select ${NOW}) for update skip locked`;
    await db.delete(table).where(sql`ctid = any(array(${lapsed}))`);
  }
}

import { sql } from 'drizzle-orm';
import {
  bigint,
  boolean,
  check,
  doublePrecision,
  index,
  integer,
  json,
  numeric,
  pgTable,
  primaryKey,
  text,
} from 'drizzle-orm/pg-core';
import type { Permission } from '../../policy/coding/permissions.ts';
import type { Grant } from '../../rules/calls/allowances.ts';
import type { Progress, Terms } from '../../rules/calls/call.ts';
import type { CallDocument, CallState } from '../../wire/calls.ts';
import { CALL_STATES } from '../../wire/calls.ts';
import { epoch, instant, isOneOf } from './columns.ts';

/** Documents are `json`, which keeps their text, where `jsonb` would reorder it. */
export const calls = pgTable(
  'calls',
  {
    ref: text().primaryKey(),
    agent: text().notNull(),
    task: text(),
    state: text().$type<CallState>().notNull(),
    version: integer().notNull(),
    /** It is unclaimed, in flight or in doubt. Every list reads only these, so none slows as the ledger grows. */
    open: boolean().notNull(),
    deadline: instant(),
    createdAt: instant().notNull(),
    changedAt: instant().notNull(),
    document: json().$type<CallDocument>().notNull(),
    terms: json().$type<Terms>().notNull(),
    progress: json().$type<Progress>().notNull(),
    createdEpoch: epoch().default(0),
    /** From `terms`, which is too slow to read for every open call. */
    credential: text(),
    /** See `likenessOf`. */
    likeness: text(),
    /** Its fingerprint, for as long as `isUnsettled` holds. */
    unsettled: text(),
  },
  (table) => [
    check('calls_state', isOneOf(table.state, CALL_STATES)),
    check('calls_likeness', sql`not ${table.open} or ${table.likeness} is not null`),
    index('calls_open').on(table.agent, table.state, table.createdAt).where(sql`${table.open}`),
    index('calls_of_task')
      .on(table.task, table.open, table.state, table.createdAt)
      .where(sql`${table.task} is not null`),
    index('calls_due').on(table.deadline).where(sql`${table.deadline} is not null`),
    index('calls_verified').on(table.agent, table.changedAt).where(sql`${table.state} = 'verified'`),
    index('calls_cancelled').on(table.agent, table.changedAt).where(sql`${table.state} = 'cancelled'`),
    index('calls_unsettled').on(table.unsettled).where(sql`${table.unsettled} is not null`),
    index('calls_waiting').on(sql`(${table.terms}->>'fingerprint')`).where(sql`${table.state} = 'pending'`),
  ],
);

export const spendings = pgTable(
  'spendings',
  {
    call: text().notNull(),
    key: text().notNull(),
    amount: doublePrecision().notNull(),
    until: instant().notNull(),
    channel: text(),
  },
  (table) => [
    primaryKey({ columns: [table.call, table.key] }),
    index('spendings_counting').on(table.key, table.until),
  ],
);

/**
 * At least what counts under a key, so that a call far from its limit reads no spendings. A spending that lapses or
 * is given back stays in it, until a call that seems not to fit has it counted afresh. Any row may be deleted.
 */
export const spendingTotals = pgTable(
  'spending_totals',
  {
    key: text().primaryKey(),
    calls: bigint({ mode: 'number' }).notNull(),
    sum: numeric().notNull(),
    /** When it is swept, and so counted afresh at the latest. */
    until: instant().notNull(),
  },
  (table) => [index('spending_totals_due').on(table.until)],
);

export const denials = pgTable(
  'denials',
  {
    agent: text().notNull(),
    fingerprint: text().notNull(),
    note: text(),
    privateTo: text(),
    until: instant().notNull(),
  },
  (table) => [
    index('denials_standing').on(table.agent, table.until),
    index('denials_of_call').on(table.fingerprint),
  ],
);

export const grants = pgTable(
  'grants',
  {
    ref: text().primaryKey(),
    agent: text().notNull(),
    call: text().notNull(),
    toolDigest: text(),
    rule: text(),
    covers: text().$type<Grant['covers']>().notNull(),
    match: text(),
    by: text().notNull(),
    uses: integer(),
    createdAt: instant().notNull(),
    expiresAt: instant().notNull(),
    task: text(),
    permission: json().$type<Permission>(),
  },
  (table) => [index('grants_standing').on(table.agent, table.expiresAt)],
);

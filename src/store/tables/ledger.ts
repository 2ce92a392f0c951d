import { sql } from 'drizzle-orm';
import { bigint, bigserial, boolean, check, index, integer, json, pgTable, text } from 'drizzle-orm/pg-core';
import { instant } from './columns.ts';

/** A hold on more than one task. Literal, so that the planner can match a query to the partial index. */
export const IS_WIDE_HOLD = sql`"events"."type" in ('hold.placed', 'hold.lifted') and "events"."data"->>'scope' in ('all', 'agent', 'environment')`;

/** A trigger refuses every update, delete and truncation. */
export const events = pgTable(
  'events',
  {
    seq: bigserial({ mode: 'number' }).primaryKey(),
    at: instant().notNull(),
    type: text().notNull(),
    actor: text().notNull(),
    agent: text(),
    task: text(),
    call: text(),
    data: json().$type<Record<string, unknown>>(),
  },
  (table) => [
    index('events_of_task').on(table.task, table.seq).where(sql`${table.task} is not null`),
    index('events_of_wide_holds').on(table.seq).where(IS_WIDE_HOLD),
  ],
);

/** The hash chain over `events`. A trigger refuses every update, delete and truncation. */
export const seals = pgTable(
  'seals',
  {
    number: integer().primaryKey(),
    through: bigint({ mode: 'number' }).notNull(),
    latest: instant().notNull(),
    sealedAt: instant().notNull(),
    contents: text().notNull(),
    marks: text().notNull(),
    previous: text().notNull(),
    signer: text(),
    signature: text(),
  },
  // Stands in for an index on the time of each event, which the hot path would pay for.
  (table) => [index('seals_latest').on(table.latest, table.number)],
);

/** One row: the metrics' counters and histograms, over all the events that are sealed. */
export const totals = pgTable(
  'totals',
  { id: boolean().primaryKey().default(true), metrics: json().notNull() },
  (table) => [check('totals_one_row', sql`${table.id}`)],
);

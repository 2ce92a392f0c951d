import { sql } from 'drizzle-orm';
import { bigserial, index, json, pgTable, text } from 'drizzle-orm/pg-core';
import { instant } from './columns.ts';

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
  (table) => [index('events_of_task').on(table.task, table.seq).where(sql`${table.task} is not null`)],
);

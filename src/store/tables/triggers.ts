import { sql } from 'drizzle-orm';
import { index, json, numeric, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import type { Trigger } from '../../rules/triggers/trigger.ts';
import { instant } from './columns.ts';

/** Schedules and event triggers. A row is written only behind its agent's fence. */
export const triggers = pgTable(
  'triggers',
  {
    name: text().primaryKey(),
    agent: text().notNull(),
    requested: json().$type<Trigger['requested']>(),
    basis: text().notNull(),
    nextRunAt: instant(),
    lastRun: json().$type<Trigger['lastRun']>(),
    lastSkip: json().$type<Trigger['lastSkip']>(),
  },
  (table) => [
    index('triggers_of_agent').on(table.agent),
    index('triggers_due').on(table.nextRunAt).where(sql`${table.nextRunAt} is not null`),
  ],
);

export const sightings = pgTable(
  'sightings',
  {
    trigger: text().notNull(),
    event: text().notNull(),
    version: numeric().notNull(),
    task: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.event, table.trigger] })],
);

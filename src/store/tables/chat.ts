import { index, json, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import type { PlatformName } from '../../config/schema/people.ts';
import { instant } from './columns.ts';

/** The name that each conversation had in the config when it was last drawn for. */
export const conversations = pgTable(
  'conversations',
  {
    platform: text().$type<PlatformName>().notNull(),
    conversation: text().notNull(),
    channel: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.platform, table.conversation] })],
);

/** When the audience check last came to each conversation, on any replica. */
export const audienceChecks = pgTable(
  'audience_checks',
  {
    platform: text().$type<PlatformName>().notNull(),
    conversation: text().notNull(),
    checkedAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.platform, table.conversation] })],
);

/** Every place where an agent's summary cards may have gone. */
export const summaries = pgTable('summaries', { agent: text().primaryKey(), places: json().notNull() });

/** Where the Teams app is installed, and how to get there. */
export const teamsDirectory = pgTable('teams_directory', {
  key: text().primaryKey(),
  value: text().notNull(),
});

/** The activities that some replica has taken, since Teams may deliver one twice. */
export const teamsActivities = pgTable(
  'teams_activities',
  { digest: text().primaryKey(), until: instant().notNull() },
  (table) => [index('teams_activities_until').on(table.until)],
);

import { sql } from 'drizzle-orm';
import { index, json, pgTable, text } from 'drizzle-orm/pg-core';
import { instant } from './columns.ts';

type Membership = 'member' | 'guest' | 'foreigner' | 'deactivated';

/** Who is who in Slack. It holds nothing else of a profile. */
export const slackUsers = pgTable(
  'slack_users',
  {
    id: text().primaryKey(),
    /** Null while Slack has not said. */
    membership: text().$type<Membership>(),
    /** What the last write replaced, so that its writer learns of a change in the same statement. */
    previous: text().$type<Membership>(),
    /** When Slack was asked, or sent its event. Not indexed, since every row's changes every few minutes. */
    askedAt: instant().notNull(),
    /** When an audience last needed this person and the directory did not have them. */
    wantedAt: instant(),
  },
  (table) => [index('slack_users_wanted').on(table.wantedAt).where(sql`${table.wantedAt} is not null`)],
);

/** Work that one replica does for all, and how far it has got. Nobody else may take it `until` then. */
export const slackLeases = pgTable('slack_leases', {
  name: text().primaryKey(),
  until: instant().notNull(),
  progress: json(),
});

/** The channels that Slack has given a new id. */
export const slackChannelIds = pgTable('slack_channel_ids', {
  oldId: text().primaryKey(),
  newId: text().notNull(),
});

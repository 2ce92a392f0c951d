import { sql } from 'drizzle-orm';
import { boolean, index, integer, json, pgTable, primaryKey, smallint, text } from 'drizzle-orm/pg-core';
import type { PlatformName } from '../../config/schema/people.ts';
import type { JobKind, Priority } from '../../rules/jobs.ts';
import { instant } from './columns.ts';

export const jobs = pgTable(
  'jobs',
  {
    kind: text().$type<JobKind>().notNull(),
    subject: text().notNull(),
    agent: text().notNull(),
    priority: smallint().$type<Priority>().notNull(),
    payload: json(),
    /** Goes up when the job is asked for again, so that a run which began earlier does not end it. */
    version: integer().notNull().default(1),
    /** When it is due or, while it has an owner, when that process's lease ends. Null once it has failed. */
    runAt: instant(),
    owner: text(),
    /** When the owner took it, which tells its runs apart. Null once another run has ended in the meantime. */
    lease: instant().default(0),
    failures: integer().notNull().default(0),
    persistentFailures: integer().notNull().default(0),
    lastError: text(),
    /** A run began and did not end cleanly, so its effect may have happened. */
    dirty: boolean().notNull().default(false),
    waitingSince: instant().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.kind, table.subject] }),
    index('jobs_queued')
      .on(table.priority, table.kind, table.agent, table.runAt)
      .where(sql`${table.runAt} is not null`),
  ],
);

export const copies = pgTable(
  'copies',
  {
    subject: text().notNull(),
    platform: text().$type<PlatformName>().notNull(),
    address: text().notNull(),
    conversation: text().notNull(),
    message: text(),
    digest: text().notNull(),
    exposed: boolean().notNull(),
    bare: boolean().notNull(),
    postedAt: instant().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.subject, table.platform, table.address] }),
    index('copies_by_message').on(table.message),
    index('copies_exposed').on(table.platform, table.conversation).where(sql`${table.exposed}`),
  ],
);

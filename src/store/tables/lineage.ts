import { sql } from 'drizzle-orm';
import { boolean, check, pgTable, text } from 'drizzle-orm/pg-core';
import { instant } from './columns.ts';

/**
 * One row: the database that Signoff last served from. A copy carries the row along and does not fit it. All is null
 * until the first start. Whatever else writes the row, a migration included, makes this database look like a copy.
 */
export const lineage = pgTable(
  'lineage',
  {
    id: boolean().primaryKey().default(true),
    /** The cluster's system identifier and timeline, where PostgreSQL will tell them. */
    cluster: text(),
    timeline: text(),
    /** See `tables_identity` and `server_start` in functions.sql. */
    tables: text(),
    serverStart: text(),
  },
  (table) => [check('lineage_one_row', sql`${table.id}`)],
);

/** The processes that serve from this database. Each writes its row once a second. */
export const replicas = pgTable('replicas', {
  id: text().primaryKey(),
  seenAt: instant().notNull(),
  /** The run of PostgreSQL in which it has found all that it remembers. */
  serverStart: text().notNull(),
});

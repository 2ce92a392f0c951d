import { pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import { instant } from './columns.ts';

/** The calls whose answers are still owed, each to a client that asks with its fingerprint. */
export const mcpRequests = pgTable(
  'mcp_requests',
  {
    fingerprint: text().notNull(),
    call: text().notNull(),
    until: instant().notNull(),
    /** When the client that made the call was last known to be waiting for it. Null once any retry may have it. */
    attendedAt: instant(),
  },
  (table) => [primaryKey({ columns: [table.fingerprint, table.call] })],
);

/** Results that are too large for their call's record. */
export const mcpResults = pgTable('mcp_results', {
  call: text().primaryKey(),
  result: text().notNull(),
  until: instant().notNull(),
});

/** Requests that their client has given up. */
export const mcpCancellations = pgTable('mcp_cancellations', {
  request: text().primaryKey(),
  until: instant().notNull(),
});

import { pgTable, text } from 'drizzle-orm/pg-core';
import { instant } from './columns.ts';

/** The call whose answer is still owed to a client that asks with this fingerprint. */
export const mcpRequests = pgTable('mcp_requests', {
  fingerprint: text().primaryKey(),
  call: text().notNull(),
  until: instant().notNull(),
});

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

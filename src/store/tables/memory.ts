import { sql } from 'drizzle-orm';
import { boolean, customType, index, integer, json, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import type { Label } from '../../audience/label.ts';
import type { Memory } from '../../rules/memory/memory.ts';
import { instant } from './columns.ts';

const tsvector = customType<{ data: string }>({ dataType: () => 'tsvector' });

export const memories = pgTable(
  'memories',
  {
    ref: text().primaryKey(),
    lineage: text().notNull(),
    supersedes: text(),
    current: boolean().notNull(),
    agent: text().notNull(),
    owner: text().notNull(),
    text: text().notNull(),
    source: text(),
    author: text().$type<Memory['author']>().notNull(),
    task: text(),
    label: json().$type<Label>().notNull(),
    /** The label's key, which an index can hold. */
    shelf: text().notNull(),
    sensitive: boolean().notNull(),
    createdAt: instant().notNull(),
    confirmedAt: instant(),
    reviewAt: instant().notNull(),
    raised: boolean().notNull(),
    expiresAt: instant(),
    /** Where it is null, as after a migration, the next start fills it. */
    search: tsvector(),
  },
  (table) => [
    index('memories_on_shelf').on(table.agent, table.shelf, table.createdAt),
    index('memories_of_owner').on(table.owner, table.createdAt),
    index('memories_of_lineage').on(table.lineage),
    // With no pending list, a search never has to read through recent inserts.
    index('memories_search').using('gin', table.search).with({ fastupdate: 'off' }),
    index('memories_unindexed').on(table.ref).where(sql`${table.search} is null`),
    index('memories_to_raise').on(table.reviewAt).where(sql`${table.current} and not ${table.raised}`),
    index('memories_expiring').on(table.expiresAt).where(sql`${table.expiresAt} is not null`),
  ],
);

/** Which open tasks have read which memories. */
export const readings = pgTable(
  'readings',
  {
    memory: text().notNull(),
    task: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.memory, table.task] })],
);

/** Conversation context. */
export const messages = pgTable(
  'messages',
  {
    ref: text().primaryKey(),
    agent: text().notNull(),
    task: text().notNull(),
    owner: text().notNull(),
    sender: text(),
    number: integer(),
    text: text().notNull(),
    label: json().$type<Label>().notNull(),
    createdAt: instant().notNull(),
    expiresAt: instant().notNull(),
  },
  (table) => [
    index('messages_of_task').on(table.task, table.createdAt),
    index('messages_in_order').on(table.task, table.number),
    index('messages_expiring').on(table.expiresAt),
  ],
);

/** Words from a direct chat, while their writer chooses whether they are a reply or a task. */
export const drafts = pgTable('drafts', {
  ref: text().primaryKey(),
  person: text().notNull(),
  text: text().notNull(),
  expiresAt: instant().notNull(),
});

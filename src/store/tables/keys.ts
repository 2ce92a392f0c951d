import { index, json, pgTable, text } from 'drizzle-orm/pg-core';
import type { Client, Login } from '../../rules/keys/login.ts';
import { instant } from './columns.ts';

export const logins = pgTable('logins', {
  ref: text().primaryKey(),
  code: text().notNull().unique(),
  agent: text().notNull(),
  client: json().$type<Client>().notNull(),
  state: text().$type<Login['state']>().notNull(),
  account: text(),
  createdAt: instant().notNull(),
  expiresAt: instant().notNull(),
});

export const personalKeys = pgTable(
  'personal_keys',
  {
    ref: text().primaryKey(),
    digest: text().notNull(),
    agent: text().notNull(),
    account: text().notNull(),
    client: json().$type<Client>().notNull(),
    createdAt: instant().notNull(),
  },
  (table) => [index('personal_keys_of_agent').on(table.agent)],
);

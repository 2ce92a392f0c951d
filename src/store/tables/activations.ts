import { integer, json, pgTable, text } from 'drizzle-orm/pg-core';
import type { Activation } from '../../rules/activation.ts';
import { instant } from './columns.ts';

export const activations = pgTable('activations', {
  version: integer().primaryKey(),
  at: instant().notNull(),
  by: text().$type<Activation['by']>().notNull(),
  file: text().notNull(),
  repeats: integer(),
  changed: json().$type<Activation['changed']>().notNull(),
  notice: integer(),
});

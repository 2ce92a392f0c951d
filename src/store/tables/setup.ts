import { sql } from 'drizzle-orm';
import { bigint, boolean, check, index, integer, json, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import type { Learned } from '../../config/rulebook.ts';
import type { Config } from '../../config/schema/index.ts';
import { CUTOFF_KINDS, type Cutoff } from '../../rules/cutoffs.ts';
import type { Hold } from '../../rules/holds.ts';
import { HOLD_KINDS, HOLD_SCOPES } from '../../rules/holds.ts';
import { epoch, instant, isOneOf } from './columns.ts';

/** One row: the installation. */
export const setup = pgTable(
  'setup',
  {
    id: boolean().primaryKey().default(true),
    /** Goes up with each new config and each thing learned, and leaps after a restore. */
    revision: bigint({ mode: 'number' }).notNull(),
    configVersion: integer().notNull(),
    learned: json().$type<Learned>().notNull(),
    /** Makes a call's ref from its id, so that the ref gives nothing away. */
    namingKey: text().notNull(),
    /** Signs buttons. */
    signingKey: text().notNull(),
    /** The place in the ledger up to which retention has erased. */
    erasedThrough: bigint({ mode: 'number' }),
    /** When any replica last asked Slack who is in the user groups, and when it asked for the answer that stands. */
    groupsAskedAt: instant().notNull().default(0),
    groupsConfirmedAt: instant().notNull().default(0),
  },
  (table) => [check('setup_one_row', sql`${table.id}`)],
);

export const configs = pgTable('configs', {
  version: integer().primaryKey(),
  config: json().$type<Config>().notNull(),
  activatedAt: instant().notNull(),
});

export const schemas = pgTable('schemas', {
  digest: text().primaryKey(),
  schema: json().$type<Record<string, unknown>>().notNull(),
});

export const agents = pgTable('agents', {
  name: text().primaryKey(),
  epoch: epoch().default(0),
  tainted: boolean().notNull().default(false),
});

export const holds = pgTable(
  'holds',
  {
    agent: text().notNull(),
    kind: text().$type<Hold['kind']>().notNull(),
    scope: text().$type<Hold['scope']>().notNull(),
    target: text().notNull(),
    by: text().notNull(),
    at: instant().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.agent, table.kind, table.scope, table.target] }),
    check('holds_kind', isOneOf(table.kind, HOLD_KINDS)),
    check('holds_scope', isOneOf(table.scope, HOLD_SCOPES)),
  ],
);

/** Empty but for the seconds that a job takes to finish one. */
export const cutoffs = pgTable(
  'cutoffs',
  {
    agent: text().notNull(),
    epoch: epoch(),
    kind: text().$type<Cutoff['kind']>().notNull(),
    task: text(),
    credential: text(),
    by: text().notNull(),
    because: text().notNull(),
    at: instant().notNull(),
  },
  (table) => [
    index('cutoffs_of_agent').on(table.agent),
    check('cutoffs_kind', isOneOf(table.kind, CUTOFF_KINDS)),
  ],
);

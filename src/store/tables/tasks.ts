import { sql } from 'drizzle-orm';
import { check, index, integer, json, pgTable, primaryKey, text, unique } from 'drizzle-orm/pg-core';
import type { Label } from '../../audience/label.ts';
import type { Execution, Intent, StoredState, Task } from '../../rules/tasks/task.ts';
import { TRANSITIONS } from '../../rules/tasks/transition.ts';
import { epoch, instant, isOneOf } from './columns.ts';

/** Literal, so that the planner can match a query to the partial index. */
export const TASK_IS_OPEN = sql`"tasks"."state" not in ('succeeded', 'failed', 'cancelled')`;

export const tasks = pgTable(
  'tasks',
  {
    ref: text().primaryKey(),
    agent: text().notNull(),
    taskId: text().notNull(),
    state: text().$type<StoredState>().notNull(),
    version: integer().notNull(),
    origin: text().$type<Task['origin']>().notNull(),
    requestDigest: text().notNull(),
    owner: text().notNull(),
    requester: text(),
    channel: text(),
    label: json().$type<Label>().notNull(),
    trigger: text(),
    slot: text(),
    environment: text(),
    deadline: instant(),
    createdAt: instant().notNull(),
    changedAt: instant().notNull(),
    intent: json().$type<Intent>().notNull(),
    execution: json().$type<Execution>().notNull(),
    createdEpoch: epoch().default(0),
  },
  (table) => [
    check('tasks_state', isOneOf(table.state, Object.keys(TRANSITIONS))),
    unique('tasks_id').on(table.agent, table.taskId),
    index('tasks_of_agent').on(table.agent, table.state, table.changedAt),
    index('tasks_open').on(table.createdAt).where(TASK_IS_OPEN),
    index('tasks_of_channel').on(table.channel, table.changedAt),
    index('tasks_of_owner').on(table.owner, table.changedAt),
    index('tasks_of_trigger').on(table.trigger, table.state).where(sql`${table.trigger} is not null`),
    index('tasks_due').on(table.deadline).where(sql`${table.deadline} is not null`),
  ],
);

/** The earlier versions of each task's intent. */
export const intents = pgTable(
  'intents',
  { task: text().notNull(), version: integer().notNull(), intent: json().$type<Intent>().notNull() },
  (table) => [primaryKey({ columns: [table.task, table.version] })],
);

import { type AnyColumn, sql } from 'drizzle-orm';
import { bigint } from 'drizzle-orm/pg-core';

/** Milliseconds since 1970, by the database's clock. */
export const instant = () => bigint({ mode: 'number' });

export const epoch = () => bigint({ mode: 'number' }).notNull();

/** One constant, because PostgreSQL reads and plans a CHECK anew for each statement that writes to its table. */
export const isOneOf = (column: AnyColumn, values: readonly string[]) =>
  sql`${column} = any ('{${sql.raw(values.join(','))}}')`;

import { type AnyColumn, sql } from 'drizzle-orm';
import { bigint } from 'drizzle-orm/pg-core';

/** Milliseconds since 1970, by the database's clock. */
export const instant = () => bigint({ mode: 'number' });

export const epoch = () => bigint({ mode: 'number' }).notNull();

export const isOneOf = (column: AnyColumn, values: readonly string[]) =>
  sql`${column} in (${sql.raw(values.map((value) => `'${value}'`).join(', '))})`;

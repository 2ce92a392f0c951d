import { type AnyColumn, type SQL, sql } from 'drizzle-orm';

/** The database's time. Every deadline is read against this one function. */
export const NOW = sql<number>`signoff_now()`.mapWith(Number);

/** One parameter however long the list, where `inArray` would take one for each value. */
export const isAmong = (column: AnyColumn, values: readonly string[]): SQL =>
  sql`${column} = any(array(select json_array_elements_text(${JSON.stringify(values)}::text::json)))`;

const ROWS_IN_A_STATEMENT = 500;

/** Keeps a many-row insert below the protocol's limit on parameters. */
export function* inChunks<Row>(rows: readonly Row[] = []): Generator<Row[]> {
  for (let from = 0; from < rows.length; from += ROWS_IN_A_STATEMENT)
    yield rows.slice(from, from + ROWS_IN_A_STATEMENT);
}

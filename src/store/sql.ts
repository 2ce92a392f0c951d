import { type AnyColumn, type SQL, sql } from 'drizzle-orm';

/** The database's time. Every deadline is read against this one function. */
export const NOW = sql<number>`signoff_now()`.mapWith(Number);

export const IN_A_DAY = sql<number>`${NOW} + 86400000`;

/** One parameter however long the list, where `inArray` would take one for each value. */
export const isAmong = (column: AnyColumn, values: readonly string[]): SQL =>
  sql`${column} = any(array(select json_array_elements_text(${JSON.stringify(values)}::text::json)))`;

const ROWS_IN_A_STATEMENT = 500;

/** Keeps a many-row insert below the protocol's limit on parameters. */
export function* inChunks<Row>(rows: readonly Row[] = []): Generator<Row[]> {
  for (let from = 0; from < rows.length; from += ROWS_IN_A_STATEMENT)
    yield rows.slice(from, from + ROWS_IN_A_STATEMENT);
}

/** One statement cannot write a row twice, so each row's first new version goes first, then its second, and so on. */
export function inRounds<Row extends { ref: string }>(versions: readonly Row[]): Row[][] {
  const rounds: Row[][] = [];
  const seen = new Map<string, number>();
  for (const row of versions) {
    const round = seen.get(row.ref) ?? 0;
    seen.set(row.ref, round + 1);
    rounds[round] ??= [];
    rounds[round].push(row);
  }
  return rounds.flatMap((round) => [...inChunks(round)]);
}

/** By code unit, which is the database's "C" order for the names that are sorted here. */
export const compare = (one: string, other: string): number => Number(one > other) - Number(one < other);

export const refsOf = (rows: readonly { ref: string }[]): string[] => rows.map(({ ref }) => ref);

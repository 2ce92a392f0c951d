import { type AnyColumn, type SQL, sql } from 'drizzle-orm';

/** The database's time. Every deadline is read against this one function. */
export const NOW = sql<number>`signoff_now()`.mapWith(Number);

export const IN_A_DAY = sql<number>`${NOW} + 86400000`;

/** One parameter however long the list, where `inArray` would take one for each value. */
export const isAmong = (column: AnyColumn | SQL, values: readonly string[]): SQL =>
  sql`${column} = any(array(select json_array_elements_text(${JSON.stringify(values)}::text::json)))`;

const ROWS_IN_A_STATEMENT = 500;

/** Keeps a many-row insert below the protocol's limit on parameters. */
export function* inChunks<Row>(rows: readonly Row[] = [], size = ROWS_IN_A_STATEMENT): Generator<Row[]> {
  for (let from = 0; from < rows.length; from += size) yield rows.slice(from, from + size);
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

interface Listed {
  createdAt: AnyColumn;
  ref: AnyColumn;
}

/** Compares a row's place in a list with a cursor from `cursorOf`. The empty cursor is before all. */
export function comes({ createdAt, ref }: Listed, where: '>' | '<=', cursor: string): SQL {
  const cut = cursor.indexOf('-');
  const [at, name] = [Number(cursor.slice(0, cut)), cursor.slice(cut + 1)];
  return sql`(${createdAt}, ${ref}) ${sql.raw(where)} (${at}::bigint, ${name})`;
}

/** The least or greatest `cursorOf` among the rows of a group. Unlike a sort, this is one pass. */
export const cursorAt = (end: 'min' | 'max', { createdAt, ref }: Listed): SQL<string> =>
  sql`${sql.raw(end)}((${createdAt} || '-' || ${ref}) collate "C")`;

export const refAt = (cursor: SQL): SQL<string> =>
  sql`substr(${cursor}, strpos(${cursor}, '-') + 1) collate "default"`;

export const oldestFirst = <Row extends { createdAt: number; ref: string }>(one: Row, other: Row): number =>
  one.createdAt - other.createdAt || compare(one.ref, other.ref);

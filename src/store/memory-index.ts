import { isNull, type SQL, sql } from 'drizzle-orm';
import { type QueryWord, termsOfMemory } from '../rules/memory/search/terms.ts';
import type { Db } from './database/index.ts';
import { rowsOf } from './database/rows.ts';
import { memories } from './tables/memory.ts';

/** A term is letters, digits and `~.@`, so none needs escaping. */
const quoted = (term: string): string => `'${term}'`;

/**
 * A memory's `search`. PostgreSQL gets finished terms, as a literal, since its own parser and stemmers depend on its
 * locale and version. Only exact terms have a position, which ranks words that stand together first.
 */
export function vectorOf(text: string): string {
  const { exact, loose } = termsOfMemory(text);
  return [...exact.map((term, at) => `${quoted(term)}:${at + 1}`), ...[...loose].map(quoted)].join(' ');
}

const tsquery = (parts: string[], operator: '&' | '|'): SQL => sql`${parts.join(operator)}::text::tsquery`;

/**
 * The planner supposes that a term it does not know is in one memory of 200, so a rare word with many forms would seem
 * common, and be sought without the index. Asking twice for a term means the same, and squares that guess.
 */
const allOf = (terms: string[]): string =>
  (terms.length > 1 ? terms : [...terms, ...terms]).map(quoted).join('&');

/** For memories with all of the words (`&`) or any (`|`), in whatever form. */
export const inAnyForm = (words: QueryWord[], operator: '&' | '|'): SQL =>
  tsquery(
    words.map(({ exact, loose }) => `(${[quoted(exact), ...loose.map(allOf)].join('|')})`),
    operator,
  );

export const exactly = (words: QueryWord[], operator: '&' | '|'): SQL =>
  tsquery(
    words.map(({ exact }) => quoted(exact)),
    operator,
  );

/** Fills `search` where a migration has left it empty. `tx` is the migration's own, so no recall sees half an index. */
export async function indexMemories(tx: Db): Promise<void> {
  if ((await tx.$count(memories, isNull(memories.search))) === 0) return;

  // Building the index afresh is many times quicker than adding each memory to it.
  const [index] = await rowsOf<{ definition: string }>(
    tx,
    sql`select pg_get_indexdef('memories_search'::regclass) as definition`,
  );
  await tx.execute(sql`drop index memories_search`);
  await tx.execute(
    sql`declare unindexed no scroll cursor for select ref, text from memories where search is null`,
  );
  for (;;) {
    const rows = await rowsOf<{ ref: string; text: string }>(tx, sql`fetch 200 from unindexed`);
    if (rows.length === 0) break;
    const vectors = JSON.stringify(Object.fromEntries(rows.map(({ ref, text }) => [ref, vectorOf(text)])));
    await tx.execute(
      sql`update memories set search = value::tsvector from json_each_text(${vectors}::text::json) where ref = key`,
    );
  }
  await tx.execute(sql`close unindexed`);
  await tx.execute(sql.raw(String(index?.definition)));
  await tx.execute(sql`analyze memories`);
}

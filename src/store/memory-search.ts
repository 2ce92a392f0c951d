import { and, desc, eq, lte, notInArray, type SQL, sql } from 'drizzle-orm';
import { keyOf } from '../audience/label.ts';
import type { Memory } from '../rules/memory/memory.ts';
import type { Reach } from '../rules/memory/recall.ts';
import { type QueryWord, wordsOfQuery } from '../rules/memory/search/terms.ts';
import type { Db } from './database/index.ts';
import { isKept, selectMemories } from './memories.ts';
import { exactly, inAnyForm } from './memory-index.ts';
import { isAmong } from './sql.ts';
import { memories } from './tables/memory.ts';

/** Only this many of the newest matches on each shelf are ranked. */
const MOST_RANKED = 300;

const isLive = (now: number) => and(sql`${memories.current}`, isKept(now));

const matching = (words: SQL) => sql`search @@ ${words}`;

/** Each is the start of an index that goes on by time. No memory is on two. */
function shelvesOf(agent: string, { labels, owner }: Reach) {
  const keys = labels.map(keyOf);
  return [
    ...keys.map((key) => eq(memories.shelf, key)),
    ...(owner === undefined ? [] : [and(eq(memories.owner, owner), notInArray(memories.shelf, keys))]),
  ].map((shelf) => and(eq(memories.agent, agent), shelf));
}

/**
 * The refs of the best matches: those with all the words or, if there are none, those with any.
 * With no query, the newest. What is out of reach affects neither the order nor the number.
 */
export async function searchMemories(
  db: Db,
  {
    agent,
    reach,
    query,
    limit,
    now,
  }: { agent: string; reach: Reach; query: string; limit: number; now: number },
): Promise<string[]> {
  async function best(most: number, condition?: SQL, ranks: SQL[] = []): Promise<string[]> {
    const newest = shelvesOf(agent, reach).map(
      (shelf) => sql`(select ref, created_at, search from ${memories}
        where ${and(shelf, isLive(now), condition)} order by created_at desc limit ${most})`,
    );
    const rows = await db
      .select({ ref: sql<string>`ref` })
      .from(sql`(${sql.join(newest, sql` union all `)}) as found`)
      .orderBy(...ranks.map(desc), sql`created_at desc, ref`)
      .limit(limit);
    return rows.map(({ ref }) => ref);
  }
  if (query === '') return best(limit);
  const words = wordsOfQuery(query);
  if (words.length === 0) return [];
  const withAll = await best(MOST_RANKED, matching(inAnyForm(words, '&')), [closeness(words, '&')]);
  if (withAll.length > 0 || words.length === 1) return withAll;
  return best(MOST_RANKED, matching(inAnyForm(words, '|')), [wordsFound(words), closeness(words, '|')]);
}

const closeness = (words: QueryWord[], operator: '&' | '|') =>
  sql`ts_rank(search, ${exactly(words, operator)})`;

/** Joining it to nothing unpacks a long memory's vector once, and not for each word. */
function wordsFound(words: QueryWord[]): SQL {
  const each = words.map((word) => inAnyForm([word], '|'));
  return sql`(select count(*) from (select search || '' as terms offset 0) as unpacked,
    unnest(array[${sql.join(each, sql`, `)}]) as word where terms @@ word)`;
}

/** Those of these memories that are still live, in the same order. */
export async function liveAmong(db: Db, refs: string[], now: number): Promise<Memory[]> {
  const live = await selectMemories(db).where(and(isAmong(memories.ref, refs), isLive(now)));
  return live.sort((one, other) => refs.indexOf(one.ref) - refs.indexOf(other.ref));
}

export interface OwnedFilter {
  owner: string;
  query?: string | undefined;
  /** Only those that are due for review. */
  due?: boolean | undefined;
}

const hasAll = (words: QueryWord[]) => (words.length > 0 ? matching(inAnyForm(words, '&')) : sql`false`);

const isOwned = ({ owner, query, due }: OwnedFilter, now: number) =>
  and(
    eq(memories.owner, owner),
    isLive(now),
    query ? hasAll(wordsOfQuery(query)) : undefined,
    due ? lte(memories.reviewAt, now) : undefined,
  );

export const countOwned = (db: Db, filter: OwnedFilter, now: number): Promise<number> =>
  db.$count(memories, isOwned(filter, now));

/** Newest first. */
export const ownedMemories = (db: Db, filter: OwnedFilter, now: number, skip: number, limit: number) =>
  selectMemories(db)
    .where(isOwned(filter, now))
    .orderBy(desc(memories.createdAt), memories.ref)
    .offset(skip)
    .limit(limit);

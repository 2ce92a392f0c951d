import { and, desc, eq, lte, type SQL, sql } from 'drizzle-orm';
import { keyOf } from '../audience/label.ts';
import type { Memory } from '../rules/memory/memory.ts';
import type { Reach } from '../rules/memory/recall.ts';
import type { Db } from './database/index.ts';
import { isKept, selectMemories } from './memories.ts';
import { isAmong } from './sql.ts';
import { memories } from './tables/memory.ts';

/** Only this many of the newest matches on each shelf are ranked. */
const MOST_RANKED = 300;

const isLive = (now: number) => and(sql`${memories.current}`, isKept(now));

const allWords = (query: string) => sql`plainto_tsquery('english', ${query})`;
const anyWord = (query: string) => sql`replace(${allWords(query)}::text, ' & ', ' | ')::tsquery`;
const matching = (words: SQL | undefined) => words && sql`${memories.search} @@ ${words}`;

/** Each is the start of an index that goes on by time. */
const shelvesOf = (agent: string, { labels, owner }: Reach) =>
  [
    ...labels.map((label) => eq(memories.shelf, keyOf(label))),
    ...(owner === undefined ? [] : [eq(memories.owner, owner)]),
  ].map((shelf) => and(eq(memories.agent, agent), shelf));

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
  async function best(words?: SQL): Promise<string[]> {
    const newest = shelvesOf(agent, reach).map(
      (shelf) => sql`(select ref, created_at, search from ${memories}
        where ${and(shelf, isLive(now), matching(words))}
        order by created_at desc limit ${words ? MOST_RANKED : limit})`,
    );
    const rows = await db
      .select({ ref: sql<string>`ref` })
      .from(sql`(${sql.join(newest, sql` union `)}) as found`)
      .orderBy(...(words ? [sql`ts_rank(search, (select ${words})) desc`] : []), sql`created_at desc, ref`)
      .limit(limit);
    return rows.map(({ ref }) => ref);
  }
  if (query === '') return best();
  const exact = await best(allWords(query));
  return exact.length > 0 ? exact : best(anyWord(query));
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

const isOwned = ({ owner, query, due }: OwnedFilter, now: number) =>
  and(
    eq(memories.owner, owner),
    isLive(now),
    query ? matching(allWords(query)) : undefined,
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

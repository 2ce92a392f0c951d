import { and, desc, eq, lt, lte, or, sql } from 'drizzle-orm';
import type { Db } from './database/index.ts';
import { homeTabs } from './tables/home-tabs.ts';

export type HomeTab = typeof homeTabs.$inferSelect;

/** An event may commit this long after its time, so a tab that was checked sooner may have missed it. */
const COMMITS_WITHIN_MS = 5_000;
/** Time alone changes a few things, such as the grants in force. */
const CHECK_EVERY_MS = 300_000;

export async function addHomeTab(
  db: Db,
  tab: Pick<HomeTab, 'user' | 'membership' | 'openedAt'>,
): Promise<void> {
  const opened = { ...tab, checkedAt: 0, digest: '' };
  await db
    .insert(homeTabs)
    .values({ ...opened, restUntil: 0 })
    .onConflictDoUpdate({ target: homeTabs.user, set: opened });
}

/**
 * The tabs that may be out of date and are not resting. The longer ago a tab was opened, the less likely it is
 * that anyone looks at it, and the longer it waits for its turn.
 */
export function homeTabsDue(db: Db, now: number, limit: number): Promise<HomeTab[]> {
  const { checkedAt, openedAt, restUntil } = homeTabs;
  const settled = sql`(select at from events order by seq desc limit 1) + ${COMMITS_WITHIN_MS}`;
  const rested = sql`(select max(rest_until) from home_tabs) <= ${now}`;
  return db
    .select()
    .from(homeTabs)
    .where(
      and(
        lte(restUntil, now),
        or(eq(checkedAt, 0), and(rested, or(lt(checkedAt, settled), lt(checkedAt, now - CHECK_EVERY_MS)))),
      ),
    )
    .orderBy(desc(sql`(${now} - ${checkedAt})::float8 / greatest(${now} - ${openedAt}, 60000)`))
    .limit(limit);
}

/** A tab that was opened again in the meantime is left as it is, and so is drawn again. */
const isSame = ({ user, openedAt }: HomeTab) => and(eq(homeTabs.user, user), eq(homeTabs.openedAt, openedAt));

export async function changeHomeTab(db: Db, tab: HomeTab, changes: Partial<HomeTab>): Promise<void> {
  await db.update(homeTabs).set(changes).where(isSame(tab));
}

export async function dropHomeTab(db: Db, tab: HomeTab): Promise<void> {
  await db.delete(homeTabs).where(isSame(tab));
}

import { eq } from 'drizzle-orm';
import type { Db } from './database/index.ts';
import { IN_A_DAY } from './sql.ts';
import { conversations, summaries, teamsActivities, teamsDirectory } from './tables/chat.ts';

export const knownConversations = (db: Db) => db.select().from(conversations);

export async function writeConversation(db: Db, row: typeof conversations.$inferInsert): Promise<void> {
  const target = [conversations.platform, conversations.conversation];
  await db.insert(conversations).values(row).onConflictDoUpdate({ target, set: row });
}

export async function summaryPlaces<Place>(db: Db, agent: string): Promise<Place[]> {
  const [row] = await db.select().from(summaries).where(eq(summaries.agent, agent));
  return (row?.places ?? []) as Place[];
}

export async function writeSummaryPlaces(db: Db, agent: string, places: unknown[]): Promise<void> {
  await db
    .insert(summaries)
    .values({ agent, places })
    .onConflictDoUpdate({ target: summaries.agent, set: { places } });
}

/** What the Teams edge keeps for all replicas. */
export const teamsStore = (db: Db) => ({
  async read(key: string): Promise<string | undefined> {
    const [entry] = await db.select().from(teamsDirectory).where(eq(teamsDirectory.key, key));
    return entry?.value;
  },
  async write(key: string, value: string): Promise<void> {
    await db
      .insert(teamsDirectory)
      .values({ key, value })
      .onConflictDoUpdate({ target: teamsDirectory.key, set: { value } });
  },
  async erase(key: string): Promise<void> {
    await db.delete(teamsDirectory).where(eq(teamsDirectory.key, key));
  },
  async first(digest: string): Promise<boolean> {
    const added = await db
      .insert(teamsActivities)
      .values({ digest, until: IN_A_DAY })
      .onConflictDoNothing()
      .returning();
    return added.length > 0;
  },
});

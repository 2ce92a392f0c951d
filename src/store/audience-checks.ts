import { eq, lte } from 'drizzle-orm';
import type { PlatformName } from '../config/schema/people.ts';
import type { Db } from './database/index.ts';
import { NOW } from './sql.ts';
import { audienceChecks } from './tables/chat.ts';

export async function checkTimes(db: Db, platform: PlatformName): Promise<Map<string, number>> {
  const rows = await db.select().from(audienceChecks).where(eq(audienceChecks.platform, platform));
  return new Map(rows.map(({ conversation, checkedAt }) => [conversation, checkedAt]));
}

/** Notes a check as made now. False if another was made after `since`. */
export async function takeCheck(
  db: Db,
  platform: PlatformName,
  conversation: string,
  since: number,
): Promise<boolean> {
  const taken = await db
    .insert(audienceChecks)
    .values({ platform, conversation, checkedAt: NOW })
    .onConflictDoUpdate({
      target: [audienceChecks.platform, audienceChecks.conversation],
      set: { checkedAt: NOW },
      setWhere: lte(audienceChecks.checkedAt, since),
    })
    .returning();
  return taken.length > 0;
}

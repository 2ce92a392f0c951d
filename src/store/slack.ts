import { and, eq, gt, isNull, lt, or, type SQL, sql } from 'drizzle-orm';
import { isAmong, NOW } from './sql.ts';
import type { Store } from './store.ts';
import { slackLeases as leases, slackChannelIds, slackUsers as users } from './tables/slack.ts';

type Membership = typeof users.$inferSelect.membership;

/** Rows of `slack_users`, in the order of their ids so that two writers cannot deadlock. */
const rowsFrom = (people: object, askedAt: SQL | number, wantedAt: SQL | null) =>
  sql`select key, value, null, ${askedAt}::bigint, ${wantedAt}::bigint
      from json_each_text(${JSON.stringify(people)}::text::json) order by key`;

/**
 * What the Slack edge keeps for all replicas. `src/slack/store.ts` says what each of these promises.
 * Only what a command waits for uses the reserved connections.
 */
export const slackStore = ({ db, now, database: { reserved } }: Store) => ({
  now,
  read: (ids: string[]) =>
    reserved.db
      .select({ id: users.id, membership: users.membership, askedAt: users.askedAt })
      .from(users)
      .where(isAmong(users.id, ids)),

  record(people: Record<string, Membership>, askedAt?: number) {
    const written = db.$with('written').as(
      db
        .insert(users)
        .select(rowsFrom(people, askedAt ?? NOW, null))
        .onConflictDoUpdate({
          target: users.id,
          set: {
            previous: sql`${users.membership}`,
            membership: sql`excluded.membership`,
            askedAt: sql`excluded.asked_at`,
          },
          setWhere: askedAt === undefined ? undefined : lt(users.askedAt, askedAt),
        })
        .returning({ previous: users.previous, membership: users.membership }),
    );
    return db.with(written).selectDistinct().from(written);
  },

  async want(ids: string[]): Promise<void> {
    await db
      .insert(users)
      .select(rowsFrom(Object.fromEntries(ids.map((id) => [id, null])), 0, NOW))
      .onConflictDoUpdate({ target: users.id, set: { wantedAt: NOW } });
  },

  async wanted(since: number, askedBefore: number, limit: number): Promise<string[]> {
    const rows = await db
      .select({ id: users.id })
      .from(users)
      .where(and(gt(users.wantedAt, since), lt(users.askedAt, askedBefore)))
      .orderBy(users.askedAt)
      .limit(limit);
    return rows.map(({ id }) => id);
  },

  async take(name: string, forMs: number): Promise<{ progress: unknown } | undefined> {
    // Even an upsert that changes nothing writes a lock, so a lease in force is only read.
    const isFree = sql`not exists (select from ${leases} where name = ${name} and until > ${NOW})`;
    const [lease] = await reserved.db
      .insert(leases)
      .select(sql`select ${name}::text, ${NOW} + ${forMs}::bigint, null::json where ${isFree}`)
      .onConflictDoUpdate({
        target: leases.name,
        set: { until: sql`excluded.until` },
        setWhere: sql`${leases.until} <= ${NOW}`,
      })
      .returning({ progress: leases.progress });
    return lease;
  },

  async release(name: string, until: number, progress: unknown): Promise<void> {
    await db.update(leases).set({ until, progress }).where(eq(leases.name, name));
  },

  async hasten(name: string): Promise<void> {
    await db
      .update(leases)
      .set({ until: 0 })
      .where(and(eq(leases.name, name), isNull(leases.progress)));
  },

  channelIds: () => reserved.db.select().from(slackChannelIds),

  async changeChannelId(oldId: string, newId: string): Promise<void> {
    await db.insert(slackChannelIds).values({ oldId, newId }).onConflictDoNothing();
  },

  async prune(before: number): Promise<void> {
    const unwanted = or(isNull(users.wantedAt), lt(users.wantedAt, before));
    await db.delete(users).where(and(lt(users.askedAt, before), unwanted));
    await db.delete(leases).where(lt(leases.until, before));
  },
});

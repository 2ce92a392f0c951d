import { and, desc, eq, isNotNull, isNull, like, notExists, sql } from 'drizzle-orm';
import type { PlatformName } from '../config/schema/people.ts';
import type { Copy } from '../rules/copy.ts';
import { PRIORITY } from '../rules/jobs.ts';
import type { Database, Db } from './database/index.ts';
import { isAmong } from './sql.ts';
import { copies, jobs } from './tables/outbox.ts';

export function copyReader(database: Database): (subjects: string[]) => Promise<Copy[][]> {
  const read = database.prepare('select read_copies($1)');
  return async (subjects) => JSON.parse((await read(JSON.stringify(subjects))) ?? '[]');
}

/**
 * The subjects, newest first, whose copy in this conversation shows what outsiders may not see, and whose
 * takedown is not already waiting. One that is running may have judged the audience too soon.
 */
export async function exposedIn(db: Db, platform: PlatformName, conversation: string): Promise<string[]> {
  const waiting = db
    .select({ subject: jobs.subject })
    .from(jobs)
    .where(
      and(
        eq(jobs.kind, 'draw'),
        eq(jobs.subject, copies.subject),
        eq(jobs.priority, PRIORITY.takedown),
        isNull(jobs.owner),
        isNotNull(jobs.runAt),
      ),
    );
  const rows = await db
    .select({ subject: copies.subject })
    .from(copies)
    .where(
      and(
        sql`${copies.exposed}`,
        eq(copies.platform, platform),
        eq(copies.conversation, conversation),
        notExists(waiting),
      ),
    )
    .orderBy(desc(copies.postedAt));
  return rows.map(({ subject }) => subject);
}

/** Hops from one conversation to the next through the index, so it costs nothing per message. */
export async function exposedConversations(db: Db, platform: PlatformName): Promise<string[]> {
  const next = (after: ReturnType<typeof sql>) =>
    sql`(select min(conversation) from copies where exposed and platform = ${platform} and conversation > ${after})`;
  const rows = await db.select({ conversation: sql<string>`conversation` }).from(
    sql`(with recursive hop(conversation) as (
      select ${next(sql`''`)}
      union all select ${next(sql`hop.conversation`)} from hop where hop.conversation is not null
    ) select conversation from hop where conversation is not null) as found`,
  );
  return rows.map(({ conversation }) => conversation);
}

/** Where these subjects were folded into a summary card. */
export const foldedCopies = (db: Db, subjects: string[]): Promise<Copy[]> =>
  db
    .select()
    .from(copies)
    .where(and(isAmong(copies.subject, subjects), isNull(copies.message)));

/** What one of Signoff's messages is about. The top of a task's thread counts as that, whatever else it is. */
export async function subjectAt(
  db: Db,
  { platform, conversation, message }: Pick<Copy, 'platform' | 'conversation'> & { message: string },
): Promise<string | undefined> {
  const [copy] = await db
    .select({ subject: copies.subject })
    .from(copies)
    .where(
      and(eq(copies.message, message), eq(copies.platform, platform), eq(copies.conversation, conversation)),
    )
    .orderBy(desc(like(copies.subject, 'thread/%')))
    .limit(1);
  return copy?.subject;
}

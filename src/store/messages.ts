import { and, desc, eq, gt, isNull, lte, sql } from 'drizzle-orm';
import type { Message } from '../rules/memory/message.ts';
import type { Db } from './database/index.ts';
import { drafts, messages } from './tables/memory.ts';
import { TASK_IS_OPEN } from './tables/tasks.ts';

const keptIn = (task: string, now: number) => and(eq(messages.task, task), gt(messages.expiresAt, now));

export async function findMessage(db: Db, ref: string): Promise<Message | undefined> {
  const [message] = await db.select().from(messages).where(eq(messages.ref, ref));
  return message;
}

/** The agent's own. What people tell it takes nothing from what it may say. */
export const countMessages = (db: Db, task: string, now: number): Promise<number> =>
  db.$count(messages, and(keptIn(task, now), isNull(messages.number)));

/** Newest first. */
export const latestMessages = (db: Db, task: string, now: number, limit: number): Promise<Message[]> =>
  db.select().from(messages).where(keptIn(task, now)).orderBy(desc(messages.createdAt)).limit(limit);

/** In the order in which they were sent. */
export const repliesAfter = (db: Db, task: string, after: number, limit: number): Promise<Message[]> =>
  db
    .select()
    .from(messages)
    .where(and(eq(messages.task, task), gt(messages.number, after)))
    .orderBy(messages.number)
    .limit(limit);

/** A reply lasts as long as its task, since a later worker may need it. */
export async function dropExpiredMessages(db: Db, now: number): Promise<void> {
  const isNeeded = sql`${messages.number} is not null and exists (select from tasks where tasks.ref = ${messages.task} and ${TASK_IS_OPEN})`;
  await db.delete(messages).where(and(lte(messages.expiresAt, now), sql`not (${isNeeded})`));
  await db.delete(drafts).where(lte(drafts.expiresAt, now));
}

type Draft = typeof drafts.$inferSelect;

export async function insertDraft(db: Db, draft: Draft): Promise<void> {
  await db.insert(drafts).values(draft);
}

export async function deleteDraft(
  db: Db,
  ref: string,
  person: string,
  now: number,
): Promise<Draft | undefined> {
  const [draft] = await db
    .delete(drafts)
    .where(and(eq(drafts.ref, ref), eq(drafts.person, person), gt(drafts.expiresAt, now)))
    .returning();
  return draft;
}

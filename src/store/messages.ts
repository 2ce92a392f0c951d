import { and, desc, eq, gt, lte } from 'drizzle-orm';
import type { Message } from '../rules/memory/message.ts';
import type { Db } from './database/index.ts';
import { messages } from './tables/memory.ts';

const keptIn = (task: string, now: number) => and(eq(messages.task, task), gt(messages.expiresAt, now));

export async function findMessage(db: Db, ref: string): Promise<Message | undefined> {
  const [message] = await db.select().from(messages).where(eq(messages.ref, ref));
  return message;
}

export const countMessages = (db: Db, task: string, now: number): Promise<number> =>
  db.$count(messages, keptIn(task, now));

/** Newest first. */
export const latestMessages = (db: Db, task: string, now: number, limit: number): Promise<Message[]> =>
  db.select().from(messages).where(keptIn(task, now)).orderBy(desc(messages.createdAt)).limit(limit);

export async function dropExpiredMessages(db: Db, now: number): Promise<void> {
  await db.delete(messages).where(lte(messages.expiresAt, now));
}

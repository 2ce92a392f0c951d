import { and, eq, getTableColumns, gt, inArray, isNull, lte, not, notExists, or, sql } from 'drizzle-orm';
import { keyOf } from '../audience/label.ts';
import type { Memory } from '../rules/memory/memory.ts';
import type { Db } from './database/index.ts';
import { vectorOf } from './memory-index.ts';
import { isAmong, refsOf } from './sql.ts';
import { memories, readings } from './tables/memory.ts';
import { TASK_IS_OPEN, tasks } from './tables/tasks.ts';

const { search: _search, shelf: _shelf, ...columns } = getTableColumns(memories);

export const selectMemories = (db: Db) => db.select(columns).from(memories);

/** An expired memory is gone to every reader at once, though its row waits for the sweep. */
export const isKept = (now: number) => or(isNull(memories.expiresAt), gt(memories.expiresAt, now));

export async function findMemory(db: Db, ref: string, now: number): Promise<Memory | undefined> {
  const [memory] = await selectMemories(db).where(and(eq(memories.ref, ref), isKept(now)));
  return memory;
}

export const memoriesSince = (
  db: Db,
  { agent, owner, text }: Pick<Memory, 'agent' | 'owner' | 'text'>,
  since: number,
): Promise<Memory[]> =>
  selectMemories(db).where(
    and(
      eq(memories.owner, owner),
      gt(memories.createdAt, since),
      eq(memories.agent, agent),
      eq(memories.text, text),
      sql`${memories.current}`,
    ),
  );

/** A memory's words never change. Each retires the memory that it supersedes. */
export async function writeMemories(tx: Db, rows: Memory[]): Promise<void> {
  for (const memory of rows) {
    const { supersedes, label, confirmedAt, reviewAt, raised } = memory;
    const shelf = keyOf(label);
    if (supersedes !== null)
      await tx.update(memories).set({ current: false }).where(eq(memories.ref, supersedes));
    await tx
      .insert(memories)
      .values({ ...memory, shelf, search: vectorOf(memory.text) })
      .onConflictDoUpdate({ target: memories.ref, set: { label, shelf, confirmedAt, reviewAt, raised } });
  }
}

/** Deletes each memory, and every earlier version of those that are current. */
export async function deleteMemories(tx: Db, doomed: Memory[]): Promise<void> {
  const lineages = doomed.filter(({ current }) => current).map(({ lineage }) => lineage);
  await tx
    .delete(memories)
    .where(or(isAmong(memories.ref, refsOf(doomed)), isAmong(memories.lineage, lineages)));
}

export const expiredMemories = (db: Db, now: number, limit: number, agent?: string): Promise<Memory[]> =>
  selectMemories(db)
    .where(and(lte(memories.expiresAt, now), agent === undefined ? undefined : eq(memories.agent, agent)))
    .orderBy(memories.expiresAt)
    .limit(limit);

const awaitsRaising = (now: number) =>
  and(sql`${memories.current} and ${not(memories.raised)}`, lte(memories.reviewAt, now));

export async function ownersToRemind(db: Db, now: number): Promise<string[]> {
  const rows = await db.selectDistinct({ owner: memories.owner }).from(memories).where(awaitsRaising(now));
  return rows.map(({ owner }) => owner);
}

export async function markRaised(tx: Db, reminders: { owner: string; at: number }[]): Promise<void> {
  const due = reminders.map(({ owner, at }) => and(awaitsRaising(at), eq(memories.owner, owner)));
  await tx
    .update(memories)
    .set({ raised: true })
    .where(or(...due));
}

/** Those of these memories that the task has read. */
export async function readBy(db: Db, task: string, refs: string[]): Promise<string[]> {
  const rows = await db
    .select()
    .from(readings)
    .where(and(isAmong(readings.memory, refs), eq(readings.task, task)));
  return rows.map(({ memory }) => memory);
}

/** The tasks that read any version of a memory. */
export async function readersOf(db: Db, { lineage }: Memory): Promise<string[]> {
  const versions = db.select({ ref: memories.ref }).from(memories).where(eq(memories.lineage, lineage));
  const rows = await db
    .selectDistinct({ task: readings.task })
    .from(readings)
    .where(inArray(readings.memory, versions));
  return rows.map(({ task }) => task);
}

export async function dropReadingsOfEndedTasks(db: Db): Promise<void> {
  const open = db
    .select({ ref: tasks.ref })
    .from(tasks)
    .where(and(eq(tasks.ref, readings.task), TASK_IS_OPEN));
  await db.delete(readings).where(notExists(open));
}

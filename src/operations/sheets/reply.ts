import { Written } from '../../audience/written.ts';
import type { PlatformName } from '../../config/schema/people.ts';
import { hasCardThroughout, isActive, repliesOf } from '../../rules/tasks/task.ts';
import { findHeads } from '../../store/calls.ts';
import { subjectAt } from '../../store/copies.ts';
import { findMessage, repliesAfter } from '../../store/messages.ts';
import { findTask } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import type { MessageSheet } from './memory.ts';
import { asTheyStand } from './task.ts';

export interface ReplySheet extends MessageSheet {
  /** `stranded` is a reply that the task stopped without. */
  delivery: 'waiting' | 'received' | 'stranded';
}

export async function replySheet(core: Core, ref: string, number: number): Promise<ReplySheet | undefined> {
  const { db } = core.store;
  const [stored, [reply]] = await Promise.all([findTask(db, { ref }), repliesAfter(db, ref, number - 1, 1)]);
  const [task] = stored ? await asTheyStand(core, [stored]) : [];
  if (!task || reply?.number !== number) return undefined;
  const unreceived = isActive(task) ? 'waiting' : 'stranded';
  return {
    ...reply,
    text: new Written(reply.text, reply.label, [reply.owner]),
    delivery: number <= repliesOf(task).received ? 'received' : unreceived,
  };
}

/** A coding session has no thread, and a task with a card throughout has that card's. */
export async function firstPostOpensThread({ store }: Core, ref: string): Promise<boolean> {
  const task = await findTask(store.db, { ref });
  return task !== undefined && task.origin !== 'session' && !hasCardThroughout(task);
}

/** The thread under one of Signoff's messages. */
export interface TaskThread {
  /** Null under a call that is in no task. */
  task: string | null;
  /** It is the top of the task's thread, under which the receipts go. */
  isTasksOwn: boolean;
}

/** Undefined unless the message is about a task or a call. */
export async function threadUnder(
  { store: { db } }: Core,
  where: { platform: PlatformName; conversation: string; message: string },
): Promise<TaskThread | undefined> {
  const [topic = '', ref = ''] = (await subjectAt(db, where))?.split('/') ?? [];
  if (['task', 'thread'].includes(topic)) return { task: ref, isTasksOwn: true };
  if (['task-alert', 'task-result', 'told'].includes(topic)) return { task: ref, isTasksOwn: false };
  const isCall = ['call', 'reminder', 'escalation', 'alert'].includes(topic);
  const about =
    topic === 'message' ? await findMessage(db, ref) : isCall && (await findHeads(db, [{ ref }]))[0];
  return about ? { task: about.task, isTasksOwn: false } : undefined;
}

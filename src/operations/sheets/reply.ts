import { Written } from '../../audience/written.ts';
import type { PlatformName } from '../../config/schema/people.ts';
import { isActive, repliesOf } from '../../rules/tasks/task.ts';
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

/** The ref of the task that one of Signoff's messages is about, if it is about one. */
export async function taskOfMessage(
  { store: { db } }: Core,
  where: { platform: PlatformName; conversation: string; message: string },
): Promise<string | undefined> {
  const [topic = '', ref = ''] = (await subjectAt(db, where))?.split('/') ?? [];
  if (['task', 'task-alert', 'told'].includes(topic)) return ref;
  if (topic === 'message') return (await findMessage(db, ref))?.task;
  if (!['call', 'reminder', 'escalation', 'alert'].includes(topic)) return undefined;
  return (await findHeads(db, [{ ref }]))[0]?.task ?? undefined;
}

import type { MessageSheet } from '../../operations/sheets/memory.ts';
import type { TaskSheet } from '../../operations/sheets/task.ts';
import { objectionToReply } from '../../rules/tasks/reply.ts';
import type { Button } from '../view.ts';
import type { ViewContext } from '../view-context.ts';

export const addresseeOf = (task: TaskSheet) => ({ ...task, ...task.home });

/**
 * Reply, wherever one could be sent from. With no person, as on a shared card, it is there for whoever may.
 * The button says where it was drawn, since what is typed in its dialog counts as typed there.
 */
export function replyButton(
  context: ViewContext,
  task: TaskSheet,
  person = context.reader,
): Button | undefined {
  const channel = context.audience.kind === 'shared' ? context.audience.channel : null;
  if (channel === undefined) return undefined;
  const from = { person: person ?? task.owner, channel };
  if (objectionToReply(context.rulebook, addresseeOf(task), from)) return undefined;
  return buttonFor(context, task.ref, channel);
}

/** Under an agent's message, where that stands in its own conversation. A task may have no card to reply from. */
export function replyToMessage(context: ViewContext, { task, label }: MessageSheet): Button | undefined {
  if (label.level === 'private') return buttonFor(context, task, null);
  return label.level === 'channel' && !context.reader ? buttonFor(context, task, label.channel) : undefined;
}

const buttonFor = (context: ViewContext, ref: string, channel: string | null): Button =>
  context.button('Reply', ['reply-form', ref, channel ?? ''], { opensDialog: true });

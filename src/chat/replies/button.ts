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
  return context.button('Reply', ['reply-form', task.ref, channel ?? ''], { opensDialog: true });
}

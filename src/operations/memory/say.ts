import { randomUUID } from 'node:crypto';
import { holdsMask, masked } from '../../audience/mask.ts';
import { draw } from '../../rules/jobs.ts';
import { RESEND_WITHIN_MS } from '../../rules/memory/memory.ts';
import { say } from '../../rules/memory/message.ts';
import { admit, type Caller } from '../../rules/standing.ts';
import { addMessage, countMessages, latestMessages } from '../../store/messages.ts';
import { findTask } from '../../store/tasks.ts';
import type { MessageRecord, MessageRequest } from '../../wire/memory.ts';
import { isoTime } from '../../wire/primitives.ts';
import type { Core } from '../core/core.ts';
import { found, refuseSecrets } from '../core/facts.ts';
import { fencedInLine } from '../core/turn.ts';

export function postMessage(
  core: Core,
  caller: Caller,
  taskId: string,
  request: MessageRequest,
): Promise<MessageRecord> {
  const { agent } = caller;
  refuseSecrets(core, request);
  return fencedInLine(core, agent, async (turn) => {
    const { tx, now } = turn;
    turn.quiet();
    const standing = await turn.standing(agent);
    admit(standing, caller);
    const task = found(await findTask(tx, { agent, taskId }), 'task');
    const message = say(
      { standing, task, now },
      randomUUID(),
      request,
      await countMessages(tx, task.ref, now),
    );
    const [last] = await latestMessages(tx, task.ref, now, 1);
    const resent = last?.text === message.text && now - last.createdAt < RESEND_WITHIN_MS;
    const { ref, label, text, expiresAt } = resent ? last : message;
    if (!resent) {
      await addMessage(tx, message);
      const posted = {
        at: now,
        type: 'message.posted',
        actor: agent,
        agent,
        task: task.ref,
        data: { message: ref },
      };
      turn.write({ events: [posted], jobs: [draw('message', ref)] });
    }
    const to = label.level === 'channel' && !holdsMask(masked(text)) ? 'conversation' : 'owner';
    return { message_id: ref, to, expires_at: isoTime(expiresAt) };
  });
}

import { randomUUID } from 'node:crypto';
import { holdsMask, masked } from '../../audience/mask.ts';
import { admit, type Caller } from '../../rules/facts.ts';
import { say } from '../../rules/memory/message.ts';
import { countMessages, latestMessages } from '../../store/messages.ts';
import type { MessageRecord, MessageRequest } from '../../wire/memory.ts';
import { isoTime } from '../../wire/primitives.ts';
import { found } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { refuseSecrets } from '../secrets.ts';

export async function postMessage(
  core: Core,
  caller: Caller,
  taskId: string,
  request: MessageRequest,
): Promise<MessageRecord> {
  const { agent } = caller;
  refuseSecrets(core, request);
  async function load(tx: AgentTransaction) {
    const facts = await tx.facts({ agent, taskId });
    const task = found(facts.task, 'task');
    const [last] = await latestMessages(tx.db, task.ref, tx.now, 1);
    return { ...facts, task, last, kept: await countMessages(tx.db, task.ref, tx.now) };
  }
  const { message } = await commit(core, { agents: [agent], load }, (facts) => {
    admit(facts.agentState, caller);
    return say(facts, randomUUID(), request);
  });
  const { ref, label, text, expiresAt } = message;
  const to = label.level === 'channel' && !holdsMask(masked(text)) ? 'conversation' : 'owner';
  return { message_id: ref, to, expires_at: isoTime(expiresAt) };
}

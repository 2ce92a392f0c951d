import { type ReplySheet, replySheet } from '../../operations/sheets/reply.ts';
import { type Planner, toChannelElse } from '../delivery/plan.ts';
import { aside, text } from '../layout/words.ts';
import type { View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';

const LONGEST_SHOWN = 600;

const GONE: View = { title: 'An earlier reply', blocks: [aside('Signoff no longer keeps it.')] };

const WORDS: Record<ReplySheet['delivery'], (agent: string) => string> = {
  waiting: (agent) => `${agent} has not received it yet.`,
  received: (agent) => `${agent} has received it.`,
  stranded: (agent) => `Do not count on it: the task stopped before ${agent} confirmed that it had it.`,
};

function viewOf(context: ViewContext, { sender, agent, task, delivery, text: written }: ReplySheet): View {
  const said = context.excerpt(written, LONGEST_SHOWN);
  return {
    title: `From ${sender} to ${agent}`,
    blocks: [
      said === undefined ? aside('It is held back here, because not every reader may see it.') : text(said),
      aside(`In task ${task}. ${WORDS[delivery](agent)}`),
    ],
  };
}

/** Shows a reply where it was typed, and whether the worker has it. */
export const planReceipt: Planner = async (chat, subject) => {
  const [task = '', number] = subject.split('/');
  const reply = await replySheet(chat.core, task, Number(number));
  if (!reply) return { destinations: [], wanted: false, retire: true, view: () => GONE };
  const { label, sender, owner } = reply;
  return {
    ...toChannelElse(chat, label.level === 'channel' ? label.channel : null, [sender ?? owner]),
    wanted: true,
    thread: { task, broadcast: false },
    finished: reply.delivery !== 'waiting',
    view: (context) => viewOf(context, reply),
  };
};

import { randomUUID } from 'node:crypto';
import { type TaskSheet, taskSheet } from '../../operations/sheets/task.ts';
import { keepDraft, taskInChannel, tellTask, useDraft } from '../../operations/tasks/replies.ts';
import { digestOf } from '../../policy/digest.ts';
import { objectionToReply } from '../../rules/tasks/reply.ts';
import { found, Problem } from '../../wire/problems.ts';
import { tasksNamed } from '../controls/targets.ts';
import { type ActionHandler, type CommandHandler, type Feature, notice, type Visit } from '../feature.ts';
import { aside, buttons, present, text } from '../layout/words.ts';
import { firstWord } from '../parse.ts';
import type { Reply } from '../platform.ts';
import { lineOfTask } from '../tasks/entry.ts';
import { startIn } from '../tasks/start.ts';
import type { Block } from '../view.ts';
import { addresseeOf } from './button.ts';
import { planReceipt } from './receipt.ts';

const PERMITS_NOTHING = 'It approves nothing and stops nothing.';

/** What a private reply costs. An agent may carry it into its other work, which is then held back too. */
export function privacyWarning({ core: { rulebook } }: Visit, { agent }: TaskSheet): string {
  const { channel, context } = rulebook.agent(agent) ?? {};
  return present(
    'What you type here is private, so the task becomes private too: from then on only you see it, and it asks only here.',
    channel &&
      context !== 'per_task' &&
      `Since ${agent} may remember it, its other cards will no longer show details in channels.`,
  ).join(' ');
}

const STILL_WAITS = 'A reply is no answer: the task still waits for one on its card.';

const sent = ({ agent, ref, waitsOn }: Pick<TaskSheet, 'agent' | 'ref' | 'waitsOn'>): Reply =>
  notice(present(`Sent to ${agent}, in task ${ref}.`, PERMITS_NOTHING, waitsOn && STILL_WAITS).join(' '));

/** However it was refused, the sender alone is told, and told that it did not arrive. */
export const orRefusal = (attempt: Promise<Reply>): Promise<Reply> =>
  attempt.catch((error) => {
    if (!(error instanceof Problem)) throw error;
    return {
      kind: 'notice',
      text: `The agent did not get that. ${error.message}`,
      refused: true,
      discreet: true,
    };
  });

function refuseUnlessMay({ core, person }: Visit, task: TaskSheet, channel: string | null): void {
  const objection = objectionToReply(core.rulebook, addresseeOf(task), { person, channel });
  if (objection) throw objection;
}

/** Null for a direct chat, and empty for a conversation that the config does not name, which is no task's channel. */
const channelOf = ({ core, place, sender }: Visit): string | null =>
  sender && place.kind === 'shared'
    ? (core.rulebook.directory.channelAt(sender.platform, place.conversation) ?? '')
    : null;

/** The usual case, which needs neither the task's sheet nor a lookup of who reads the place. */
async function sendInChannel(visit: Visit, ref: string, words: string): Promise<Reply | undefined> {
  const { core, person } = visit;
  const channel = channelOf(visit);
  const task = channel && (await taskInChannel(core, ref, channel));
  if (!task) return undefined;
  await tellTask(core, task, { person, text: words, channel });
  return sent({ agent: task.agent, ref });
}

/** Words that were typed to a task. Those that would make it private wait for a press. */
export async function sendTyped(visit: Visit, task: TaskSheet, words: string): Promise<Reply> {
  const { core, person } = visit;
  const channel = channelOf(visit);
  refuseUnlessMay(visit, task, channel);
  if (channel !== null || task.home.label.level === 'private') {
    await tellTask(core, { ref: task.ref }, { person, text: words, channel });
    return sent(task);
  }
  const draft = await keepDraft(core, person, words);
  const blocks = present(
    text(privacyWarning(visit, task)),
    task.home.channel && aside(`To keep it shared, say it in ${task.home.channel} instead.`),
    buttons(visit.privately().button('Send privately', ['tell-draft', draft, task.ref])),
  );
  return { kind: 'message', view: { title: `Not sent yet to task ${task.ref}`, blocks } };
}

async function tellNamed(visit: Visit, words: string): Promise<Reply> {
  const [name, rest] = firstWord(words);
  if (rest === '')
    throw new Problem('invalid_request', 'Name a task, such as t-7kq2mxd, and then say what it should know.');
  const here = await sendInChannel(visit, name, rest);
  if (here) return here;
  const [task, another] = (await tasksNamed(visit, name)).tasks;
  if (another) throw new Problem('conflict', 'More than one task has that name. Use its ref.');
  return sendTyped(visit, found(task, 'task'), rest);
}

const tell: CommandHandler = (visit, words) => orRefusal(tellNamed(visit, words));

const replyForm: ActionHandler = async (visit, [ref = '', channel = ''], inputs) => {
  const task = found(await taskSheet(visit.core, ref), 'task');
  refuseUnlessMay(visit, task, channel || null);
  const context = visit.privately();
  const privacy =
    task.home.label.level === 'private' ? `Only you and ${task.agent} see it.` : privacyWarning(visit, task);
  const blocks = present<Block>(
    text(...lineOfTask(context, task)),
    'words' in inputs && text({ bold: 'Write a few words first.' }),
    { type: 'input', id: 'words', label: `Tell ${task.agent}`, multiline: true, required: true },
    text(channel ? `Everyone in ${channel} sees it.` : privacy),
    aside(PERMITS_NOTHING),
  );
  const submit = context.button('Send', ['reply', ref, channel, randomUUID()]);
  return { kind: 'dialog', view: { title: 'Reply', blocks, submit } };
};

async function sendPressed(
  visit: Visit,
  ref: string,
  reply: { key: string; text: string; channel: string | null },
) {
  const task = found(await taskSheet(visit.core, ref), 'task');
  await tellTask(visit.core, { ref }, { ...reply, person: visit.person });
  return sent(task);
}

/** A form that stands in a chat can be sent again, and with other words that is another reply. */
const reply: ActionHandler = (visit, [ref = '', channel = '', id = ''], { words = '' }) =>
  words === ''
    ? replyForm(visit, [ref, channel], { words })
    : orRefusal(
        sendPressed(visit, ref, { key: digestOf([id, words]), text: words, channel: channel || null }),
      );

const tellDraft: ActionHandler = (visit, [draft = '', ref = '']) =>
  useDraft(visit.core, visit.person, draft, (words) =>
    sendPressed(visit, ref, { key: draft, text: words, channel: null }),
  );

const startDraft: ActionHandler = (visit, [draft = '', agent = '']) =>
  useDraft(visit.core, visit.person, draft, (words) => startIn(visit, visit.privately(), agent, words));

export const replies: Feature = {
  commands: { tell },
  actions: { 'tell-draft': tellDraft, 'start-draft': startDraft },
  harmless: { 'reply-form': replyForm, reply },
  planners: { told: planReceipt },
};

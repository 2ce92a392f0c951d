import { mayKnowOf } from '../../audience/audience.ts';
import { isTaskCrowdedOut } from '../../operations/sheets/doubts.ts';
import { type TaskSheet, taskSheet } from '../../operations/sheets/task.ts';
import { foldInto } from '../calls/summary.ts';
import { type MessagePlan, type Planner, toChannel, toChannelElse } from '../delivery/plan.ts';
import type { Chat } from '../feature.ts';
import { aside, buttons, capitalised, labelled, present, text } from '../layout/words.ts';
import { replyButton } from '../replies/button.ts';
import type { Block, View } from '../view.ts';
import { excerpt, type ViewContext } from '../view-context.ts';
import { controlsOfTask, momentOf, timelineButton, whyOfTask } from './entry.ts';

const ASKS = {
  reconciling: ': check what really happened, and record it.',
  attempts: ': let it try again, or cancel it.',
  checking: ': check it against its definition of done.',
};

/** What was written about a task, as far as the audience may see it. */
export function detailsOfTask(context: ViewContext, task: TaskSheet, withStep = true): Block[] {
  const intent = context.read(task.intent);
  const done = intent?.done_when;
  const why = whyOfTask(context, task);
  const detail = (label: string, value: string | undefined) => value && labelled(label, value);
  return present(
    intent
      ? text(excerpt(intent.outcome, 400))
      : aside('What it is for is held back here, because not every reader may see it.'),
    detail(
      'Done when',
      done && excerpt(typeof done === 'string' ? done : `verified: ${done.verified.join(', ')}`, 400),
    ),
    detail('Environment', context.excerpt(task.environment, 60)),
    detail('Last step', withStep ? context.excerpt(task.step, 100) : undefined),
    detail(`${task.agent} says`, context.excerpt(task.summary, 500)),
    why && text(why),
  );
}

export function cardOfTask(context: ViewContext, task: TaskSheet): View {
  const { ref, agent, status, needs, owner } = task;
  const row = present(
    ...controlsOfTask(context, task),
    replyButton(context, task),
    timelineButton(context, ref),
  );
  // The card is redrawn under the finger. Turned about, it has Timeline where Pause or Resume just was.
  const isHalted = task.controllable.holds.length > 0 || needs === 'attempts';
  return {
    title: `${status}: task ${ref} of ${agent}`,
    blocks: present(
      // A heartbeat redraws nothing, so a running task's step would be out of date.
      ...detailsOfTask(context, task, !task.active || task.state === 'ready'),
      needs && text(...context.mentions([owner]), ASKS[needs]),
      aside(`${capitalised(momentOf(task))} `, { time: task.since }),
      // A card in its thread may be out of sight. This comes last, so that no other button moves for it.
      buttons(
        ...(isHalted ? row.toReversed() : row),
        task.unheld.waitsOn !== undefined &&
          context.button('What waits', ['batch', agent], { opensDialog: true }),
      ),
    ),
  };
}

const stubOf = ({ ref, agent }: TaskSheet, words: string): View => ({
  title: `Task ${ref} of ${agent}`,
  blocks: [aside(words)],
});

function planOf(chat: Chat, task: TaskSheet, wanted: boolean, viewOf = cardOfTask): MessagePlan {
  const { label, channel } = task.home;
  const route =
    label.level === 'private'
      ? toChannelElse(chat, null, [label.person])
      : toChannelElse(chat, channel, [task.owner]);
  // A card that was posted before the task became private follows the task no further.
  const view = (context: ViewContext) =>
    label.level === 'private' && !mayKnowOf(context.audience, task.home)
      ? stubOf(task, 'This task is no longer shown here.')
      : viewOf(context, task);
  const thread = { task: task.ref, broadcast: true };
  return { ...route, formerly: toChannel(chat, channel), wanted, view, thread };
}

export const planTask: Planner = async (chat, ref) => {
  const task = await taskSheet(chat.core, ref);
  return task && { ...planOf(chat, task, task.hasCard), finished: task.ended };
};

export const planTaskResult: Planner = async (chat, ref) => {
  const task = await taskSheet(chat.core, ref);
  return task && { ...planOf(chat, task, task.hasResultPost), finished: true };
};

/** Whatever its notification policy, a task that only a person can move on says so, or its agent's summary does. */
export const planTaskAlert: Planner = async (chat, subject) => {
  const [ref = '', number] = subject.split('/');
  const task = await taskSheet(chat.core, ref);
  if (!task) return undefined;
  if (Number(number) !== task.alerts)
    return planOf(chat, task, false, () => stubOf(task, 'A newer message says what it needs.'));
  const crowded = task.needs === 'reconciling' && (await isTaskCrowdedOut(chat.core, ref));
  return {
    ...planOf(chat, task, task.needs !== undefined),
    fold: foldInto('doubts', task.agent, crowded ? 'now' : 'never'),
  };
};

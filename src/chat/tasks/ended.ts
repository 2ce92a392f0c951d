import type { TaskSheet } from '../../operations/sheets/task.ts';
import { endedTasksKnownTo } from '../../operations/sheets/work.ts';
import type { Visit } from '../feature.ts';
import { fits, type Room, sizeOf } from '../layout/pages.ts';
import { aside, buttons, counted, DIVIDER, present, text } from '../layout/words.ts';
import type { View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { entryOfTask } from './entry.ts';

const LATELY_MS = 24 * 3_600_000;
const MOST_COUNTED = 50;
const ON_A_PAGE = 6;

export const hasEndedLately = ({ now }: ViewContext, { since }: TaskSheet): boolean =>
  now - since < LATELY_MS;

/** For `/agent-status`: a few that ended in the last day, the person's own first, and a count of the rest. */
export async function endedLately(
  visit: Visit,
  context: ViewContext,
  agent: string | undefined,
  most: number,
  room: Room,
) {
  const { core, person } = visit;
  const all = await endedTasksKnownTo(core, context.audience, { agent, skip: 0, limit: MOST_COUNTED + 1 });
  const entries = all
    .filter((task) => hasEndedLately(context, task))
    .sort((one, other) => Number(other.owner === person) - Number(one.owner === person))
    .slice(0, most)
    .map((task) => entryOfTask(context, task, person));
  while (entries.length > 0 && !fits(sizeOf(entries.flat()), room)) entries.pop();
  const rest = all.length - entries.length;
  const noun = entries.length > 0 ? 'more task' : 'task';
  const count = all.length > MOST_COUNTED ? `At least ${counted(rest, noun)}` : counted(rest, noun);
  return {
    blocks: present(
      ...(entries.length > 0 ? [DIVIDER, text({ bold: 'Ended in the last day' })] : []),
      ...entries.flat(),
      rest > 0 && aside(`${count} ${rest === 1 ? 'has' : 'have'} ended.`),
    ),
    more: rest > 0 && context.button('Ended tasks', ['ended', agent ?? '']),
  };
}

export async function endedView(
  visit: Visit,
  context: ViewContext,
  agent: string | undefined,
  page: number,
): Promise<View> {
  const tasks = await endedTasksKnownTo(visit.core, context.audience, {
    agent,
    skip: page * ON_A_PAGE,
    limit: ON_A_PAGE + 1,
  });
  const toPage = (label: string, to: number) => context.button(label, ['ended', agent ?? '', to]);
  return {
    title: 'Ended tasks',
    blocks: present(
      ...tasks.slice(0, ON_A_PAGE).flatMap((task) => entryOfTask(context, task, visit.person)),
      aside(tasks.length > 0 ? `Page ${page + 1}, the latest first.` : 'There are no more.'),
      buttons(page > 0 && toPage('Back', page - 1), tasks.length > ON_A_PAGE && toPage('Next', page + 1)),
    ),
  };
}

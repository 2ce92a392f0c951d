import { type CallSheet, sheetsOfCalls } from '../operations/sheets/call.ts';
import { firstCallsIn } from '../operations/sheets/call-groups.ts';
import type { TaskSheet } from '../operations/sheets/task.ts';
import { waitingFor } from '../operations/sheets/waiting.ts';
import { endedTasksKnownTo, openTasksKnownTo } from '../operations/sheets/work.ts';
import { countOf } from '../rules/groups.ts';
import { subjectOf } from './calls/heading.ts';
import { titleOf } from './calls/wording.ts';
import type { Feature, Visit } from './feature.ts';
import { grantsInBrief } from './grants/list.ts';
import { briefly } from './grants/wording.ts';
import { whyUnconfirmed } from './groups.ts';
import { bookmarkOf } from './layout/lists.ts';
import { aside, buttons, DIVIDER, present, span, text } from './layout/words.ts';
import type { Reply } from './platform.ts';
import { readQuestion } from './questions/card.ts';
import { hasEndedLately } from './tasks/ended.ts';
import { entryOfTask, lineOfTask, timelineButton } from './tasks/entry.ts';
import type { Line, View } from './view.ts';
import { excerpt, type ViewContext } from './view-context.ts';

const MOST_CALLS = 8;
const MOST_TASKS = 5;

/** What waits for the person, oldest first, with their tasks and grants. */
export async function inboxOf(visit: Visit, on: 'dialog' | 'home' = 'dialog'): Promise<View> {
  const { core, person } = visit;
  const context = visit.privately();
  const groups = await waitingFor(core, person);
  const waiting = countOf(groups);
  const open = await openTasksKnownTo(core, context.audience, {
    owner: person,
    first: person,
    limit: MOST_TASKS,
  });
  const ended = await endedTasksKnownTo(core, context.audience, { own: true, limit: MOST_TASKS + 1 });
  const tasks = [...open.tasks, ...ended.filter((task) => hasEndedLately(context, task))].slice(
    0,
    MOST_TASKS,
  );
  // Home lasts, so it gives times. It also moves by itself, perhaps under a finger, so controls are behind Timeline.
  const waitOf = ({ createdAt }: CallSheet): Line =>
    on === 'home' ? ['since ', { time: createdAt }] : [`for ${span(context.now - createdAt)}`];
  const entryOf = (task: TaskSheet) =>
    on === 'home'
      ? present(text(...lineOfTask(context, task, true)), buttons(timelineButton(context, task.ref)))
      : entryOfTask(context, task);
  const unconfirmed = whyUnconfirmed(core.rulebook, person);
  return {
    title: 'Waiting for you',
    blocks: present(
      unconfirmed && text(unconfirmed),
      waiting === 0 && text('No call waits for your answer.'),
      waiting > 1 &&
        buttons(context.button(`Review all ${waiting}`, ['batch'], { style: 'primary', opensDialog: true })),
      ...(await sheetsOfCalls(core, await firstCallsIn(core, groups, {}, MOST_CALLS))).flatMap((call) => [
        text({ bold: titleOf(context, call) }),
        aside(`${glimpseOf(context, call)}Waiting `, ...waitOf(call)),
        buttons(
          context.button('Review', ['review', call.ref, 0, bookmarkOf(['inbox'])], { opensDialog: true }),
        ),
      ]),
      waiting > MOST_CALLS && aside(`And ${waiting - MOST_CALLS} newer.`),
      ...(tasks.length > 0 ? [DIVIDER, text({ bold: 'Your tasks' }), ...tasks.flatMap(entryOf)] : []),
      open.total + ended.length > tasks.length &&
        buttons(context.button('All your work', ['status-privately'], { opensDialog: true })),
      ...(await grantsInBrief(visit)),
    ),
  };
}

/** Tells one call of a tool from the next, where its heading does not. */
function glimpseOf(context: ViewContext, call: CallSheet): string {
  if (subjectOf(context, call)) return '';
  const question = call.kind === 'question' && readQuestion(context, call)?.question;
  if (question) return `${excerpt(question, 120)} · `;
  const parts = call
    .parts()
    .slice(0, 2)
    .map((part) => context.read(part));
  const first = parts.find((part) => part?.kind === 'resource' || part?.kind === 'argument');
  return first ? `${briefly(first.name)}: ${briefly(first.value)} · ` : '';
}

async function approvals(visit: Visit): Promise<Reply> {
  const view = await inboxOf(visit);
  if (visit.place.kind !== 'shared') return { kind: 'dialog', view };
  // The same for everyone, since even a count would tell the conversation something.
  const open = (await visit.here()).button('Open my approvals', ['inbox'], { opensDialog: true });
  return {
    kind: 'dialog',
    view,
    opener: { title: 'Your approvals are private', blocks: present(buttons(open)) },
  };
}

export const inbox: Feature = {
  commands: { approvals },
  harmless: { inbox: async (visit) => ({ kind: 'dialog', view: await inboxOf(visit) }) },
};

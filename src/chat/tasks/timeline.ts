import { mayKnowOf } from '../../audience/audience.ts';
import { type TaskSheet, timelineOf } from '../../operations/sheets/task.ts';
import type { Visit } from '../feature.ts';
import { aside, buttons, present, span, text } from '../layout/words.ts';
import { replyButton } from '../replies/button.ts';
import type { View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { detailsOfTask } from './card.ts';
import { controlsOfTask, lineOfTask, mayChange } from './entry.ts';
import { describeEvent } from './happenings.ts';

const EVENTS_ON_A_PAGE = 12;
const LONGEST_LINE = 200;

/** Times show to the minute, so each is given once, above all that happened in it. */
const minuteOf = (event?: { at: number }) => event && Math.floor(event.at / 60_000);

export async function timelineView(
  { core, person }: Visit,
  context: ViewContext,
  task: TaskSheet,
  page: number,
): Promise<View> {
  const { ref } = task;
  const title = `Task ${ref}`;
  // Someone who may stop a task that lives elsewhere sees enough to do that, and no more.
  if (!mayKnowOf(context.audience, task.home)) {
    return {
      title,
      blocks: present(text(...lineOfTask(context, task)), buttons(...controlsOfTask(context, task, person))),
    };
  }
  const { events, durations } = await timelineOf(core, ref, {
    skip: page * EVENTS_ON_A_PAGE,
    limit: EVENTS_ON_A_PAGE + 1,
    isWanted: (event) => describeEvent(event) !== undefined,
  });
  const { queue_ms, active_ms, waiting_for_people_ms, to_verified_ms } = durations;
  const verified = to_verified_ms === null ? '' : `, verified after ${span(to_verified_ms)}`;
  return {
    title,
    blocks: present(
      text({ bold: task.status }, `: a task of ${task.agent}, for ${task.owner}`),
      ...detailsOfTask(context, task),
      buttons(
        ...controlsOfTask(context, task, person),
        replyButton(context, task, person),
        mayChange(context, task, person) &&
          context.button('Change', ['revise-form', ref], { opensDialog: true }),
      ),
      aside(
        `Queued ${span(queue_ms)}, working ${span(active_ms)}, waiting for people ${span(waiting_for_people_ms)}${verified}`,
      ),
      ...events
        .slice(0, EVENTS_ON_A_PAGE)
        .reverse()
        .flatMap((event, index, all) => [
          minuteOf(event) !== minuteOf(all[index - 1]) && aside({ time: event.at }),
          text(`${describeEvent(event, event.tool)}`.slice(0, LONGEST_LINE)),
        ]),
      buttons(
        events.length > EVENTS_ON_A_PAGE && context.button('Earlier', ['timeline', ref, page + 1]),
        page > 0 && context.button('Later', ['timeline', ref, page - 1]),
      ),
    ),
  };
}

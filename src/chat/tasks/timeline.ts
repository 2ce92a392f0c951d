import { mayKnowOf } from '../../audience/audience.ts';
import { type TaskSheet, timelineOf } from '../../operations/sheets/task.ts';
import { type LedgerEvent, SIGNOFF } from '../../rules/changes.ts';
import type { Visit } from '../feature.ts';
import { aside, buttons, present, span, text } from '../layout/words.ts';
import type { Pen } from '../pen.ts';
import type { Block, View } from '../view.ts';
import { detailsOfTask } from './card.ts';
import { controlsOfTask, lineOfTask } from './entry.ts';

const EVENTS_ON_A_PAGE = 12;

const WORDS: Record<string, string> = {
  'task.running': 'A worker took it',
  'task.awaits_check': 'Waits to be checked',
  'task.cancel_requested': 'Cancel asked for',
  'task.reconciliation_required': 'Needs reconciling',
  'task.verifying': 'Work finished',
  'task.revised': 'Intent changed',
  'task.made_private': 'Became private',
  'task.flagged': 'A memory that it read changed',
  'call.pending': 'Call asked',
  'call.shown': 'Card posted',
  'hold.placed': 'Paused',
  'hold.lifted': 'Pause lifted',
};

export async function timelineView({ core }: Visit, pen: Pen, task: TaskSheet, page: number): Promise<View> {
  const { ref } = task;
  const title = `Task ${ref}`;
  // Someone who may stop a task that lives elsewhere sees enough to do that, and no more.
  if (!mayKnowOf(pen.audience, task.home)) {
    return { title, blocks: present(text(...lineOfTask(pen, task)), buttons(...controlsOfTask(pen, task))) };
  }
  const { events, durations } = await timelineOf(core, ref, page * EVENTS_ON_A_PAGE, EVENTS_ON_A_PAGE + 1);
  const { queue_ms, active_ms, waiting_for_people_ms, to_verified_ms } = durations;
  const verified = to_verified_ms === null ? '' : `, verified after ${span(to_verified_ms)}`;
  return {
    title,
    blocks: present(
      text({ bold: task.status }, ` ${task.agent}, for ${task.owner}`),
      ...detailsOfTask(pen, task),
      aside(
        `Queued ${span(queue_ms)}, working ${span(active_ms)}, waiting for people ${span(waiting_for_people_ms)}${verified}`,
      ),
      ...events.slice(0, EVENTS_ON_A_PAGE).reverse().map(lineOfEvent),
      buttons(
        ...controlsOfTask(pen, task),
        task.active && pen.button('Change', ['revise-form', ref], { opensDialog: true }),
        events.length > EVENTS_ON_A_PAGE && pen.button('Earlier', ['timeline', ref, page + 1]),
        page > 0 && pen.button('Later', ['timeline', ref, page - 1]),
      ),
    ),
  };
}

function lineOfEvent({ at, type, actor, data }: LedgerEvent): Block {
  const words = WORDS[type] ?? type.replace(/[._]/g, ' ').replace(/^./, (first) => first.toUpperCase());
  const details = present(data?.tool, data?.because, actor !== SIGNOFF && `by ${actor}`);
  return aside({ time: at }, ` ${[words, ...details].join(', ')}`.slice(0, 160));
}

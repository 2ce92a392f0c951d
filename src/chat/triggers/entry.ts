import { mayKnowOf } from '../../audience/audience.ts';
import type { Core } from '../../operations/core/core.ts';
import { taskSheet } from '../../operations/sheets/task.ts';
import type { TriggerSheet } from '../../operations/triggers/sheet.ts';
import { describeHold } from '../../rules/holds.ts';
import { buttons, present, sentence, text } from '../layout/words.ts';
import type { Pen } from '../pen.ts';
import type { Block, Button, Line, Span } from '../view.ts';

/** What it will do next. */
export function nextOf({ kind, disabled, nextRunAt }: TriggerSheet): Line {
  if (disabled) return [sentence(describeHold(disabled))];
  if (kind === 'trigger') return ['Runs on its next event.'];
  return nextRunAt === null ? ['It has no more runs.'] : ['Next run ', { time: nextRunAt }, '.'];
}

export function switchOf(pen: Pen, { name, kind, disabled, nextRunAt }: TriggerSheet): Button | undefined {
  if (disabled) return pen.button(`Enable ${name}`, ['schedule-enable', name]);
  const hasEnded = kind === 'schedule' && nextRunAt === null;
  return hasEnded ? undefined : pen.button(`Disable ${name}`, ['schedule-disable', name]);
}

/** What it is for, its next and last run, and why one was skipped. */
export async function entryOfTrigger(core: Core, pen: Pen, trigger: TriggerSheet): Promise<Block[]> {
  const { kind, name, agent, lastRun, lastSkip } = trigger;
  const outcome = pen.excerpt(trigger.outcome, 80);
  const task = lastRun && (await taskSheet(core, lastRun.task));
  const how: Line =
    task && mayKnowOf(pen.audience, task.home) ? [': ', { code: task.ref }, `, ${task.status}`] : [];
  const line = present<Span>(
    { bold: kind === 'schedule' ? 'Schedule ' : 'Trigger ' },
    { code: name },
    ` ${agent}`,
    outcome && `\n${outcome}`,
    '\n',
    ...nextOf(trigger),
    ...(lastRun ? ['\nLast run ', { time: lastRun.at }, ...how, '.'] : ['\nIt has not run yet.']),
    ...(lastSkip ? ['\nLast skipped ', { time: lastSkip.at }, `: ${sentence(lastSkip.because)}`] : []),
  );
  return present(text(...line), buttons(switchOf(pen, trigger)));
}

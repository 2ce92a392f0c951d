import { mayKnowOf } from '../../audience/audience.ts';
import type { Core } from '../../operations/core/core.ts';
import { taskSheet } from '../../operations/sheets/task.ts';
import type { TriggerSheet } from '../../operations/triggers/sheet.ts';
import { controlsOn } from '../../rules/controls.ts';
import { controlButton, offers, whyHeld } from '../controls/offers.ts';
import { buttons, present, sentence, text } from '../layout/words.ts';
import type { Block, Button, Line, Span } from '../view.ts';
import type { ViewContext } from '../view-context.ts';

/** What it will do next, if nothing changes. */
export function nextOf({ kind, disabled, nextRunAt, obstacle, controllable: { holds } }: TriggerSheet): Line {
  if (disabled) return [whyHeld([disabled])];
  if (kind === 'trigger')
    return [
      holds.length > 0
        ? `Its events start tasks that must wait: ${whyHeld(holds)}`
        : 'Runs on its next event that matches.',
    ];
  if (nextRunAt === null) return ['It has no more runs.'];
  if (obstacle?.lasts) return [`Every run is skipped for now: ${sentence(obstacle.because)}`];
  return [
    'Next run ',
    { time: nextRunAt },
    obstacle ? ', but only if an earlier run has ended by then.' : '.',
  ];
}

/** Disable or Enable, whichever the person could use. */
export function switchOf(
  context: ViewContext,
  { controllable }: TriggerSheet,
  person: string,
): Button | undefined {
  const control = controlsOn(context.rulebook, person, controllable).find(({ kind }) => kind === 'trigger');
  return control && controlButton(context, control);
}

/** What it is for, its next and last run, and why one was skipped. */
export async function lineOfTrigger(core: Core, context: ViewContext, trigger: TriggerSheet): Promise<Line> {
  const { kind, name, agent, lastRun, lastSkip } = trigger;
  const outcome = context.excerpt(trigger.outcome, 80);
  const task = lastRun && (await taskSheet(core, lastRun.task));
  const how: Line =
    task && mayKnowOf(context.audience, task.home) ? [': ', { code: task.ref }, `, ${task.status}`] : [];
  return present<Span>(
    { bold: kind === 'schedule' ? 'Schedule ' : 'Trigger ' },
    { code: name },
    ` of ${agent}`,
    outcome && `\n${outcome}`,
    '\n',
    ...nextOf(trigger),
    ...(lastRun ? ['\nLast run ', { time: lastRun.at }, ...how, '.'] : ['\nIt has not run yet.']),
    ...(lastSkip ? ['\nLast skipped ', { time: lastSkip.at }, `: ${sentence(lastSkip.because)}`] : []),
  );
}

/** Its switch, and what would lift a hold on its agent. */
const controlsOfTrigger = (context: ViewContext, trigger: TriggerSheet, person: string): Block | undefined =>
  buttons(...offers(context, person, trigger.controllable, { enable: true, disable: true }));

export const entryOfTrigger = async (
  core: Core,
  context: ViewContext,
  trigger: TriggerSheet,
  person: string,
): Promise<Block[]> =>
  present(
    text(...(await lineOfTrigger(core, context, trigger))),
    controlsOfTrigger(context, trigger, person),
  );

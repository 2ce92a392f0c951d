import { mayKnowOf } from '../../audience/audience.ts';
import { openRunsOf, type TriggerSheet } from '../../operations/triggers/sheet.ts';
import type { Switched } from '../../operations/triggers/switch.ts';
import { offers } from '../controls/offers.ts';
import type { Visit } from '../feature.ts';
import { buttons, counted, labelled, present, text } from '../layout/words.ts';
import type { View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { nextOf, switchOf } from './entry.ts';

const MOST_NAMED = 3;

/** What stopped, the run that goes on, and the way to stop that too. */
export async function disabledView(
  { core, person }: Visit,
  context: ViewContext,
  trigger: TriggerSheet,
  { changed, dequeued }: Switched,
): Promise<View> {
  // Whoever named it has shown that they know of its runs, unless one has become private.
  const { runs, total } = await openRunsOf(
    core,
    trigger,
    (home) => home.label.level !== 'private' || mayKnowOf(context.audience, home),
    MOST_NAMED,
  );
  const named = runs.map(({ ref, status }) => `${ref} (${status})`).join(', ');
  const queue = dequeued > 0 ? ` ${counted(dequeued, 'queued run')} will not start.` : '';
  return {
    title: `${changed ? 'Disabled' : 'Already disabled:'} the ${trigger.kind} ${trigger.name}`,
    blocks: present(
      // First, so that Enable arrives well above where Disable was.
      buttons(
        ...runs.flatMap(({ controllable }) =>
          offers(context, person, { ...controllable, holds: [] }, { cancel: true }),
        ),
        switchOf(context, trigger, person),
      ),
      labelled('Stopped', `its future runs, until it is enabled.${queue}`),
      labelled(
        'Still under way',
        total > 0
          ? `${named}${total > runs.length ? ` and ${total - runs.length} more` : ''}.`
          : 'nothing that you can see from here.',
      ),
      labelled(
        'Left alone',
        `${total > 0 ? 'what is under way, and ' : ''}the other work of ${trigger.agent}.`,
      ),
    ),
  };
}

export const enabledView = (
  { person }: Visit,
  context: ViewContext,
  trigger: TriggerSheet,
  { changed }: Switched,
): View => ({
  title: `${changed ? 'Enabled' : 'Already enabled:'} the ${trigger.kind} ${trigger.name}`,
  blocks: present(
    // No Disable, which would arrive where Enable was.
    buttons(...offers(context, person, trigger.controllable, {})),
    text(...nextOf(trigger), changed ? ' What it skipped meanwhile is not made up for.' : ''),
  ),
});

import type { Outlook } from '../../operations/controls/receipt.ts';
import { controlsOn, STOPS } from '../../rules/controls.ts';
import { describeHold } from '../../rules/holds.ts';
import type { Visit } from '../feature.ts';
import { buttons, labelled, present, text } from '../layout/words.ts';
import type { Pen } from '../pen.ts';
import { controlsOfTask, whyOfTask } from '../tasks/entry.ts';
import { typed } from '../typed.ts';
import type { Block } from '../view.ts';
import { COMMAND_OF, offers, reasonsOf } from './offers.ts';

const RESTARTS = { resume: true, reconnect: true, restore: true } as const;

/** After a resume, a reconnect or a restore: whether the work really goes on, and if not, what would help. */
export function restarted(visit: Visit, pen: Pen, outlook: Outlook): Block[] {
  const { target, task, holdsWithin, heldTasks, changed } = outlook;
  const held = [...target.holds, ...holdsWithin].map(describeHold);
  const ofTasks = heldTasks.first.map(
    ({ ref, controllable: { holds } }) => `${ref}: ${holds.map(describeHold).join(', and ')}`,
  );
  const count = held.length + heldTasks.count;
  const isStuck = task && (!task.active || task.needs || task.state === 'planned');
  const goesOn = !isStuck && target.holds.length === 0;
  return present(
    isStuck && labelled('Not going on', `${task.status}. ${whyOfTask(pen, task)}`.trim()),
    goesOn &&
      labelled(
        'Going on',
        `calls and claims are taken${changed ? ' again' : ''}${count > 0 ? ', but for what is still held' : ''}.`,
      ),
    count > 0 && !isStuck && labelled('Still held', reasonsOf([...held, ...ofTasks], count)),
    ...commandsToLift(visit, outlook),
    !goesOn &&
      buttons(
        ...(task ? controlsOfTask(pen, task, visit.person) : offers(pen, visit.person, target, RESTARTS)),
      ),
  );
}

/** A terminal has no buttons, so it is told what to type. */
export function commandsToLift(visit: Visit, { target }: Pick<Outlook, 'target'>): Block[] {
  if (visit.sender) return [];
  return controlsOn(visit.core.rulebook, visit.person, target)
    .filter(({ verb, kind }) => !STOPS[kind].includes(verb))
    .map(({ verb, kind, name }) =>
      text('To lift: ', typed(visit, COMMAND_OF[verb], kind === 'environment' ? undefined : name)),
    );
}

import type { Outlook } from '../../operations/controls/receipt.ts';
import { type Control, type Controllable, controlsOn, isStop, UNDO } from '../../rules/controls.ts';
import { describeHold } from '../../rules/holds.ts';
import type { Visit } from '../feature.ts';
import { buttons, labelled, present, text } from '../layout/words.ts';
import { controlsOfTask, whyOfTask } from '../tasks/entry.ts';
import { typed } from '../typed.ts';
import type { Block } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { COMMAND_OF, offers, reasonsOf, WHO_LIFTS } from './offers.ts';

const RESTARTS = { resume: true, reconnect: true, restore: true } as const;

/** After a resume, a reconnect or a restore: whether the work really goes on, and if not, what would help. */
export function restarted(visit: Visit, context: ViewContext, outlook: Outlook): Block[] {
  const { target, task, holdsWithin, heldTasks, changed } = outlook;
  const held = [...target.holds, ...holdsWithin].map(describeHold);
  const ofTasks = heldTasks.first.map(
    ({ ref, controllable: { holds } }) => `${ref}: ${holds.map(describeHold).join(', and ')}`,
  );
  const count = held.length + heldTasks.count;
  const isStuck = task && (!task.active || task.needs || task.state === 'planned');
  const goesOn = !isStuck && target.holds.length === 0;
  return present(
    isStuck && labelled('Not going on', `${task.status}. ${whyOfTask(context, task)}`.trim()),
    goesOn &&
      labelled(
        'Going on',
        `calls and claims are taken${changed ? ' again' : ''}${count > 0 ? ', but for what is still held' : ''}.`,
      ),
    count > 0 && !isStuck && labelled('Still held', reasonsOf([...held, ...ofTasks], count)),
    target.holds.some(({ kind }) => UNDO[kind]) && liftsOf(visit, target).length === 0 && WHO_LIFTS,
    ...commandsToLift(visit, target),
    !goesOn &&
      buttons(
        ...(task
          ? controlsOfTask(context, task, visit.person)
          : offers(context, visit.person, target, RESTARTS)),
      ),
  );
}

const liftsOf = ({ core, person }: Visit, target: Controllable): Control[] =>
  controlsOn(core.rulebook, person, target).filter(({ verb }) => !isStop(verb));

/** A terminal has no buttons, so it is told what to type. */
export function commandsToLift(visit: Visit, target: Controllable): Block[] {
  if (visit.sender) return [];
  return liftsOf(visit, target).map(({ verb, kind, name }) =>
    text('To lift: ', typed(visit, COMMAND_OF[verb], kind === 'environment' ? undefined : name)),
  );
}

import { mayKnowOf } from '../../audience/audience.ts';
import type { TaskSheet } from '../../operations/sheets/task.ts';
import { describeHold } from '../../rules/holds.ts';
import { maySteer } from '../../rules/rights.ts';
import { personAudience } from '../audiences.ts';
import { offers, reasonsOf } from '../controls/offers.ts';
import type { Visit } from '../feature.ts';
import { buttons, present, span, text } from '../layout/words.ts';
import type { Block, Button, Line, Span } from '../view.ts';
import { excerpt, type ViewContext } from '../view-context.ts';

/** Why it is as it is: every hold on it, and whatever it would still wait for without them. */
export function whyOfTask(
  context: ViewContext,
  { controllable, unheld, home, needs, active }: TaskSheet,
): string {
  const { holds } = controllable;
  const { because, waitsOn } = unheld;
  const asks =
    home.label.level === 'private'
      ? `A private call waits on ${waitsOn}, who alone can answer or share it`
      : `${because} from ${waitsOn}`;
  const own = waitsOn && mayKnowOf(context.audience, home) ? asks : because;
  return reasonsOf(
    present(...holds.map(describeHold), (holds.length === 0 || needs || waitsOn || !active) && own),
  );
}

/** What its `since` is the time of. A worker may have waited or been paused since it picked the task up. */
export function momentOf({ ended, active, status, origin }: TaskSheet): string {
  if (ended) return 'ended';
  if (!active || status !== 'Working') return 'since';
  return origin === 'session' ? 'began' : 'picked up';
}

/**
 * A task's ref, agent and status, then what it is for and its result, if the audience may see those. A view that
 * `lasts` gives the time, since "for 5 s" would soon be false.
 */
export function lineOfTask(context: ViewContext, task: TaskSheet, lasts = false): Line {
  const outcome = context.read(task.intent)?.outcome;
  const { status, since } = task;
  const [moment, ago] = [momentOf(task), span(context.now - since)];
  const when: Line = lasts
    ? [`${moment} `, { time: since }]
    : [moment === 'since' ? `for ${ago}` : `${moment} ${ago} ago`];
  const result = context.excerpt(task.summary, 120);
  const why = whyOfTask(context, task);
  return present<Span>(
    { bold: `${status} ` },
    { code: task.ref },
    ` of ${task.agent}, `,
    ...when,
    outcome && `\n${excerpt(outcome, 120)}`,
    result && `\n${task.agent} says: ${result}`,
    why && `\n${why}`,
  );
}

/** Whether the person can open the task's forms, which show what it is for. */
const mayOpen = ({ intent }: TaskSheet, person: string): boolean =>
  intent.shownTo(personAudience(person)) !== undefined;

/** No coding agent reads its session's instructions. */
export const mayChange = ({ rulebook }: ViewContext, task: TaskSheet, person: string): boolean =>
  task.active &&
  task.origin !== 'session' &&
  mayOpen(task, person) &&
  maySteer(rulebook, person, { ...task, ...task.home }, 'owners');

/** What the person can do to move it on or stop it. With no person, as on a shared card, what anyone might. */
export function controlsOfTask(context: ViewContext, task: TaskSheet, person = context.reader): Button[] {
  const { ref, needs } = task;
  const steers =
    person === undefined || maySteer(context.rulebook, person, { ...task, ...task.home }, 'approvers');
  const opens = steers && (person === undefined || mayOpen(task, person));
  const dialog = { style: 'primary', opensDialog: true } as const;
  return present(
    needs === 'reconciling' &&
      (person === undefined || task.recorders.includes(person)) &&
      context.button('Record outcome', ['reconcile', ref], dialog),
    needs === 'checking' && opens && context.button('Check it', ['confirm-form', ref], dialog),
    needs === 'attempts' && steers && context.button('Try again', ['retry', ref], { style: 'primary' }),
    ...offers(context, person, task.controllable, { resume: 'Resume', pause: 'Pause', cancel: 'Cancel' }),
  );
}

export const timelineButton = (context: ViewContext, ref: string): Button =>
  context.button('Timeline', ['timeline', ref]);

export const entryOfTask = (context: ViewContext, task: TaskSheet, person = context.reader): Block[] =>
  present(
    text(...lineOfTask(context, task)),
    buttons(...controlsOfTask(context, task, person), timelineButton(context, task.ref)),
  );

/**
 * Whether a person who names this task gets any other answer than for one that does not exist. Whoever
 * may stop it can name it from anywhere, but a private task only in private.
 */
export function isWithinReach(
  context: ViewContext,
  person: string,
  { home }: Pick<TaskSheet, 'home'>,
): boolean {
  if (mayKnowOf(context.audience, home)) return true;
  return home.keepers.includes(person) && (home.label.level !== 'private' || context.reader !== undefined);
}

/** It is within their reach whoever reads the place, so their stop need not wait for a platform to say. */
export const isKeeperOf = ({ person, place }: Visit, { home }: Pick<TaskSheet, 'home'>): boolean =>
  home.keepers.includes(person) && (home.label.level !== 'private' || place.kind !== 'shared');

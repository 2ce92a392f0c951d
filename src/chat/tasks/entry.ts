import { mayKnowOf } from '../../audience/audience.ts';
import type { TaskSheet } from '../../operations/sheets/task.ts';
import { buttons, present, sentence, span, text } from '../layout/words.ts';
import { excerpt, type Pen } from '../pen.ts';
import type { Block, Button, Line, Span } from '../view.ts';

/** A task's ref, agent and status, then what it is for if the audience may see that. */
export function lineOfTask(pen: Pen, task: TaskSheet): Line {
  const outcome = pen.read(task.intent)?.outcome;
  const { status, ended, since, because, waitsOn } = task;
  const state = ended ? `${span(pen.now - since)} ago` : `for ${span(pen.now - since)}`;
  const why = waitsOn.length > 0 ? `A call needs approval from ${waitsOn.slice(0, 5).join(' or ')}` : because;
  return present<Span>(
    { bold: `${status} ` },
    { code: task.ref },
    ` ${task.agent}, ${state}`,
    outcome && `\n${excerpt(outcome, 120)}`,
    why && `\n${sentence(why)}`,
  );
}

export function controlsOfTask(pen: Pen, { ref, hold, active, ended, state, needs }: TaskSheet): Button[] {
  const paused = hold?.kind === 'pause' && hold.scope === 'task';
  return present(
    needs === 'reconciling' &&
      pen.button('Record outcome', ['reconcile', ref], { style: 'primary', opensDialog: true }),
    needs === 'checking' &&
      pen.button('Check it', ['confirm-form', ref], { style: 'primary', opensDialog: true }),
    needs === 'attempts' && pen.button('Try again', ['retry', ref], { style: 'primary' }),
    hold?.scope === 'environment' && pen.button('Reconnect', ['reconnect', 'environment', ref]),
    active && pen.button(paused ? 'Resume' : 'Pause', [paused ? 'resume' : 'pause', 'task', ref]),
    !ended &&
      state !== 'cancel_requested' &&
      pen.button('Cancel', ['cancel', 'task', ref], { style: 'danger' }),
  );
}

export const entryOfTask = (pen: Pen, task: TaskSheet): Block[] =>
  present(
    text(...lineOfTask(pen, task)),
    buttons(...controlsOfTask(pen, task), pen.button('Timeline', ['timeline', task.ref])),
  );

/**
 * Whether a person who names this task gets any other answer than for one that does not exist. Whoever
 * may stop it can name it from anywhere, but a private task only in private.
 */
export function isWithinReach(pen: Pen, person: string, { home }: Pick<TaskSheet, 'home'>): boolean {
  if (mayKnowOf(pen.audience, home)) return true;
  return home.keepers.includes(person) && (home.label.level !== 'private' || pen.reader !== undefined);
}

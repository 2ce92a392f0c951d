import type { Receipt } from '../../operations/controls/receipt.ts';
import type { CallOutline } from '../../operations/sheets/call.ts';
import { aside, buttons, counted, labelled, listed, present, sentence } from '../layout/words.ts';
import type { Pen } from '../pen.ts';
import { nextOf, switchOf } from '../triggers/entry.ts';
import type { Block, Button, View } from '../view.ts';
import type { Verb } from './picker.ts';

const MOST_TRIGGERS = 3;

const DONE: Record<Verb, [changed: string, already: string]> = {
  pause: ['Paused', 'Already paused:'],
  resume: ['Resumed', 'There was no pause on'],
  cancel: ['Cancelled', 'Already ended or cancelled:'],
  disconnect: ['Disconnected', 'Already disconnected:'],
  reconnect: ['Reconnected', 'Already connected:'],
};

/** What stopped, what is still in flight, what was left alone, and the controls that remain. */
export function receiptView(pen: Pen, verb: Verb, receipt: Receipt): View {
  const { target, changed } = receipt;
  const subject = {
    all: 'all agents',
    agent: target.name,
    task: `task ${target.name}`,
    environment: `the environment of ${target.name}`,
  }[target.kind];
  const stopping = verb !== 'resume' && verb !== 'reconnect';
  return {
    title: `${DONE[verb][changed ? 0 : 1]} ${verb === 'cancel' && target.kind === 'agent' ? `the work of ${subject}` : subject}`,
    blocks: present(
      ...(stopping ? stopped(verb, receipt) : restarted(receipt)),
      ...(verb === 'cancel' ? toCome(pen, receipt) : []),
      target.kind !== 'task' &&
        aside('It covers work that you cannot see from here as well. That is not counted above.'),
      buttons(...remaining(pen, verb, receipt)),
    ),
  };
}

function stopped(verb: Verb, receipt: Receipt): Block[] {
  const { tasks, taskCount, closed, calls } = receipt;
  const named = tasks.map(({ ref, state }) =>
    verb === 'cancel' && state !== 'cancelled' ? `${ref} (${state.replace('_', ' ')})` : ref,
  );
  const which =
    taskCount > 0 &&
    `${counted(taskCount, 'task')}: ${named.join(', ')}${taskCount > named.length ? ' and more' : ''}`;
  const waiting = calls.filter(({ state }) => state === 'pending').length;
  if (verb === 'cancel') {
    return [
      labelled(
        'Stopped',
        sentence(
          present(which, closed > 0 && `${counted(closed, 'open approval')} closed`).join('; ') ||
            'nothing that you can see here was open',
        ),
      ),
      ...unsettled(calls),
      labelled(
        'Left alone',
        'the agent’s future work, its schedules and its credentials. Nothing that was done is undone.',
      ),
    ];
  }
  const cards =
    waiting > 0
      ? ` ${counted(waiting, 'open card')} can still be answered, but nothing runs until this is lifted.`
      : '';
  const skipped =
    receipt.target.kind === 'agent' && receipt.triggers.some(({ nextRunAt }) => nextRunAt !== null)
      ? ' A scheduled run that falls due meanwhile is skipped.'
      : '';
  return [
    labelled('Stopped', sentence(`new calls and claims${which ? `, in ${which}` : ''}`)),
    ...unsettled(calls),
    labelled(
      'Left alone',
      `${verb === 'disconnect' ? 'other environments, ' : ''}schedules and credentials.${skipped}${cards}`,
    ),
  ];
}

/** Cancelling today's run does not stop tomorrow's. */
function toCome(pen: Pen, { triggers }: Receipt): Block[] {
  const live = triggers.filter(
    ({ kind, disabled, nextRunAt }) => !disabled && (kind === 'trigger' || nextRunAt !== null),
  );
  const first = live.slice(0, MOST_TRIGGERS);
  return present(
    ...first.map((trigger) => labelled(`The ${trigger.kind} ${trigger.name} goes on`, ...nextOf(trigger))),
    live.length > first.length && aside(`So do ${counted(live.length - first.length, 'other')}.`),
    buttons(...first.map((trigger) => switchOf(pen, trigger))),
  );
}

export function unsettled(calls: CallOutline[]): Block[] {
  const toolsOf = (some: CallOutline[]) =>
    `${counted(some.length, 'call')} (${listed([...new Set(some.map(({ toolName }) => toolName))])})`;
  const flying = calls.filter(({ inFlight }) => inFlight);
  const doubts = calls.filter(({ inDoubt, inFlight }) => inDoubt && !inFlight);
  return present(
    labelled(
      'Still in flight',
      flying.length > 0
        ? `${toolsOf(flying)}, already claimed, which may yet take effect.`
        : 'nothing that you can see from here.',
    ),
    doubts.length > 0 &&
      labelled('Outcome unknown', `${toolsOf(doubts)}. A person must record what happened.`),
  );
}

function restarted({ target, holds, tasks }: Receipt): Block[] {
  const ownHolds = tasks.filter(({ hold }) => hold?.scope === 'task' || hold?.scope === 'environment');
  const held = [
    ...holds,
    ...(target.kind === 'agent' || target.kind === 'all' ? ownHolds : []).map(
      ({ ref, because }) => `${ref}: ${because}`,
    ),
  ];
  return [
    held.length > 0
      ? labelled('Still held', held.slice(0, 5).map(sentence).join(' '))
      : labelled('Going on', 'calls and claims are taken again.'),
  ];
}

function remaining(pen: Pen, verb: Verb, { target, agent, calls }: Receipt): Button[] {
  const on = (label: string, other: Verb, style?: Button['style']) =>
    pen.button(label, [other, target.kind, target.name], { style });
  const doubt = calls.find(({ inDoubt }) => inDoubt);
  const isWork = target.kind === 'task' || target.kind === 'agent';
  const stopping = verb === 'pause' || verb === 'cancel' || verb === 'disconnect';
  return present(
    doubt &&
      pen.button('Record outcome', ['settle-form', doubt.ref], { style: 'primary', opensDialog: true }),
    verb === 'pause' && on('Resume', 'resume'),
    verb === 'disconnect' && on('Reconnect', 'reconnect'),
    verb === 'pause' &&
      isWork &&
      on(target.kind === 'task' ? 'Cancel the task' : 'Cancel its work', 'cancel', 'danger'),
    stopping &&
      agent &&
      (verb !== 'pause' || target.kind !== 'agent') &&
      pen.button(`Pause ${agent}`, ['pause', 'agent', agent]),
    stopping && agent && pen.button('Revoke its key', ['revoke', 'agent', agent], { style: 'danger' }),
    !pen.reader && pen.button('See mine privately', ['status-privately', agent ?? ''], { opensDialog: true }),
  );
}

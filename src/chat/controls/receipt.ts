import type { Outlook, Receipt } from '../../operations/controls/receipt.ts';
import type { CallOutline } from '../../operations/sheets/call.ts';
import type { CountedCalls } from '../../operations/sheets/call-groups.ts';
import { countOf } from '../../rules/groups.ts';
import { toolOf } from '../calls/heading.ts';
import type { CommandName } from '../command-table.ts';
import type { Visit } from '../feature.ts';
import { aside, buttons, counted, labelled, listed, present, sentence } from '../layout/words.ts';
import { whyOfTask } from '../tasks/entry.ts';
import { nextOf, switchOf } from '../triggers/entry.ts';
import { typed } from '../typed.ts';
import type { Block, Button, View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { offers, whyHeld } from './offers.ts';
import { commandsToLift, restarted } from './restarted.ts';

const MOST_TRIGGERS = 3;

const DONE = {
  pause: ['Paused', 'Already paused:'],
  resume: ['Resumed', 'There was no pause on'],
  disconnect: ['Disconnected', 'Already disconnected:'],
  reconnect: ['Reconnected', 'Already connected:'],
};

export const UNSEEN = aside(
  'This also covers work that you cannot see from here. That is not counted above.',
);

/** What a hold on a whole agent does to its schedules and triggers. */
export const WHILE_HELD = 'Scheduled runs are skipped meanwhile, and tasks that events start must wait.';

const subjectOf = ({ target: { kind, name } }: Outlook): string =>
  ({ all: 'all agents', task: `task ${name}`, environment: `the environment of ${name}` })[kind as string] ??
  name;

export function restartView(
  visit: Visit,
  context: ViewContext,
  verb: 'resume' | 'reconnect',
  outlook: Outlook,
): View {
  const { target, task, changed } = outlook;
  const stillHeld = changed && (target.holds.length > 0 || task?.active === false);
  const done = stillHeld ? `Lifted one hold on` : DONE[verb][changed ? 0 : 1];
  return {
    title: task?.ended ? `Task ${task.ref} has ended` : `${done} ${subjectOf(outlook)}`,
    blocks: [...restarted(visit, context, outlook), ...(task ? [] : footer(context, outlook))],
  };
}

/** What stopped, what is still in flight, what was left alone, and the controls that remain. */
export function holdView(
  visit: Visit,
  context: ViewContext,
  verb: 'pause' | 'disconnect',
  receipt: Receipt,
): View {
  const { target, agent, task, calls, changed } = receipt;
  const whole = target.kind === 'all' || target.kind === 'agent';
  const next = toCome(visit, context, whole ? [] : receipt.triggers);
  const which = target.kind !== 'task' && tasksOf(receipt);
  const waiting = countOf(calls.filter(({ state }) => state === 'pending'));
  const meanwhile = whole
    ? WHILE_HELD
    : agent?.holds[0]
      ? `The rest of ${agent.name} is held too: ${whyHeld(agent.holds)}`
      : `Meanwhile the writes of ${agent?.name} outside any task need a person.`;
  const answerable =
    waiting > 0 &&
    `${counted(waiting, 'waiting call')} can still be answered, but none runs until this is lifted.`;
  const others =
    { task: 'other tasks and ', environment: 'other environments and ' }[target.kind as string] ?? '';
  return {
    title: `${DONE[verb][changed ? 0 : 1]} ${subjectOf(receipt)}`,
    blocks: present(
      labelled('Stopped', `new calls and claims${which ? `, in ${which}` : ''}. ${meanwhile}`),
      buttons(...controlsLeft(visit, context, receipt), ...next.switches),
      forEveryUser(visit, verb, receipt),
      task &&
        !task.active &&
        labelled('Its work was already over', sentence(task.unheld.because ?? task.status)),
      ...unsettled(context, receipt),
      ...next.blocks,
      labelled('Left alone', present(`${others}credentials.`, answerable).join(' ')),
      ...commandsToLift(visit, target),
      ...footer(context, receipt),
    ),
  };
}

export function cancelView(visit: Visit, context: ViewContext, receipt: Receipt): View {
  const { target, agent, task, closed, calls, changed } = receipt;
  const next = toCome(visit, context, receipt.triggers);
  if (task?.ended && !changed) {
    return {
      title: `Task ${task.ref} had already ended`,
      blocks: present(
        labelled(task.status, `${whyOfTask(context, task)} Nothing was changed.`.trim()),
        buttons(...next.switches),
        ...next.blocks,
      ),
    };
  }
  // Work whose write may yet happen, or may have, is never called cancelled.
  const isOver = task ? task.ended : receipt.unended === 0 && calls.length === 0;
  const done = isOver ? 'Cancelled' : changed ? 'Cancelling' : 'Already cancelling';
  const what = present(tasksOf(receipt), closed > 0 && `${counted(closed, 'open approval')} closed`).join(
    '; ',
  );
  return {
    title: `${done} ${task ? subjectOf(receipt) : `the work of ${target.name}`}`,
    blocks: present(
      labelled('Stopped', sentence(what || 'nothing that you can see here was open')),
      buttons(...controlsLeft(visit, context, receipt), ...next.switches),
      forEveryUser(visit, 'cancel', receipt),
      ...unsettled(context, receipt),
      receipt.unended > 0 &&
        labelled('Not over yet', `${counted(receipt.unended, 'task')}, until each call has a known outcome.`),
      agent?.holds[0] && labelled('Still held', whyHeld(agent.holds)),
      ...next.blocks,
      labelled(
        'Left alone',
        'the agent’s future work, its schedules and its credentials. Nothing that was done is undone.',
      ),
      ...footer(context, receipt),
    ),
  };
}

const forEveryUser = (visit: Visit, verb: CommandName, { target: { kind, name } }: Outlook) =>
  kind === 'agent' &&
  visit.core.rulebook.agent(name)?.users &&
  labelled(
    'For everyone',
    `this covers every user of ${name}. For one person’s work, type `,
    typed(visit, verb, `${name} PERSON`),
  );

function tasksOf({ tasks: { first, count } }: Receipt): string | false {
  const refs = first.map(({ ref }) => ref).join(', ');
  return count > 0 && `${counted(count, 'task')}: ${refs}${count > first.length ? ' and more' : ''}`;
}

/** Stopping today's run does not stop tomorrow's. */
function toCome({ person }: Visit, context: ViewContext, triggers: Receipt['triggers']) {
  const live = triggers.filter(({ disabled, controllable }) => !disabled && controllable.live);
  const first = live.slice(0, MOST_TRIGGERS);
  const blocks = present(
    ...first.map((trigger) =>
      labelled(
        `The ${trigger.kind} ${trigger.name} ${trigger.obstacle?.lasts ? 'is still enabled' : 'goes on'}`,
        ...nextOf(trigger),
      ),
    ),
    live.length > first.length && aside(`Also enabled: ${counted(live.length - first.length, 'other')}.`),
  );
  return { blocks, switches: first.map((trigger) => switchOf(context, trigger, person)) };
}

export function unsettled(context: ViewContext, { calls, named }: CountedCalls): Block[] {
  function toolsOf(test: (call: CallOutline) => boolean): string | undefined {
    const [groups, some] = [calls.filter(test), named.filter(test)];
    const chosen = groups.filter(({ exactTool }) => exactTool);
    const tools = [
      ...[...groups, ...some].map((call) => toolOf(context, call)),
      ...(countOf(chosen) > some.length ? chosen.map(({ toolName }) => toolName) : []),
    ];
    return groups[0] && `${counted(countOf(groups), 'call')} (${listed([...new Set(tools)])})`;
  }
  const flying = toolsOf(({ inFlight }) => inFlight);
  const doubts = toolsOf(({ inDoubt, inFlight }) => inDoubt && !inFlight);
  return present(
    labelled(
      'Still in flight',
      flying
        ? `${flying}, already claimed, which may yet take effect.`
        : 'nothing that you can see from here.',
    ),
    doubts && labelled('Outcome unknown', `${doubts}. A person must record what happened.`),
  );
}

/** For the oldest of these calls that is in doubt and that the person may read. */
export function recordOutcome(
  context: ViewContext,
  person: string,
  calls: CallOutline[],
): Button | undefined {
  const doubt = calls.find(({ inDoubt, recorders }) => inDoubt && recorders.includes(person));
  return (
    doubt &&
    context.button('Record outcome', ['settle-form', doubt.ref], { style: 'primary', opensDialog: true })
  );
}

/** They stand high in a receipt, since its foot arrives under the finger that asked for it. */
function controlsLeft(
  { person }: Visit,
  context: ViewContext,
  { target, agent, task, calls }: Receipt,
): Button[] {
  const own = {
    resume: 'Resume',
    reconnect: 'Reconnect',
    cancel: task ? 'Cancel the task' : 'Cancel its work',
  };
  const row = [
    ...offers(context, person, target, own),
    ...(agent ? offers(context, person, agent, { pause: true, revoke: 'Revoke its key' }) : []),
  ];
  const distinct = new Map(row.toReversed().map((button) => [button.action, button]));
  return present(
    recordOutcome(context, person, calls),
    ...row.filter((one) => distinct.get(one.action) === one),
  );
}

const footer = (context: ViewContext, { agent, task }: Outlook): Block[] =>
  present(
    !task && UNSEEN,
    !context.reader &&
      buttons(
        context.button('See mine privately', ['status-privately', agent?.name ?? ''], { opensDialog: true }),
      ),
  );

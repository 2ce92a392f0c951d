import { mayKnowOf } from '../../audience/audience.ts';
import { noteUndelivered } from '../../operations/calls/undelivered.ts';
import { foldedCopiesOf } from '../../operations/outbox.ts';
import { type CallOutline, type CallSheet, callSheet } from '../../operations/sheets/call.ts';
import { pendingCalls } from '../../operations/sheets/work.ts';
import { draw } from '../../rules/jobs.ts';
import {
  type Destination,
  type Drawer,
  type Drawing,
  isDirect,
  nameOf,
  toChannel,
  toPeople,
} from '../delivery/drawing.ts';
import type { Chat } from '../feature.ts';
import { aside, buttons, counted, listed, present, text } from '../layout/words.ts';
import type { Pen } from '../pen.ts';
import type { View } from '../view.ts';
import { cardOf, reminderOf } from './card.ts';

/** Lets a burst's arrivals and answers share one edit of its summary. */
const SUMMARY_DELAY_MS = 1_000;

/** A private call goes to its owner alone. Any other goes to its channel, its approvers or both. */
function routeOf(
  chat: Chat,
  call: CallSheet,
  people = call.eligible,
): Pick<Drawing, 'destinations' | 'instead'> {
  if (call.home.label.level === 'private') return { destinations: toPeople(chat, call.owners) };
  const deliver = chat.core.rulebook.agent(call.agent)?.deliver;
  const shared = toChannel(chat, call.home.channel);
  const byChannel = deliver !== 'direct' && shared.length > 0;
  const direct = () => toPeople(chat, people);
  const notices = ({ platform }: Destination) =>
    shared.filter((to) => to.platform === platform).map((to) => ({ ...to, bare: true }));
  return {
    destinations: [...(byChannel ? shared : []), ...(deliver === 'both' || !byChannel ? direct() : [])],
    instead: (failed) => (isDirect(failed) ? notices(failed) : direct()),
  };
}

const drawerOf =
  (plan: (chat: Chat, call: CallSheet) => Omit<Drawing, 'view'> & Partial<Drawing>): Drawer =>
  async (chat, ref, justWritten) => {
    const call = await callSheet(chat.core, ref, justWritten);
    return (
      call && {
        view: (pen) => cardOf(pen, call),
        about: { agent: call.agent, task: call.task, call: ref },
        ...plan(chat, call),
      }
    );
  };

const foldOf = ({ agent, crowded, state }: CallSheet): Drawing['fold'] =>
  state === 'handed_off'
    ? undefined
    : { crowded, into: { ...draw('burst', agent), delayMs: SUMMARY_DELAY_MS } };

async function reportOn({ core }: Chat, calls: CallOutline[], failures: string[]): Promise<void> {
  const untold = calls.filter(({ undelivered }) => String(undelivered) !== String(failures));
  await Promise.all(untold.map((call) => noteUndelivered(core, call, failures)));
}

export const drawCall = drawerOf((chat, call) => ({
  ...routeOf(chat, call),
  wanted: call.state === 'pending' || call.state === 'handed_off',
  fold: foldOf(call),
  rank: call.state === 'pending' ? 'question' : undefined,
  report: (failures) => reportOn(chat, [call], failures),
}));

export const drawReminder = drawerOf((chat, call) => ({
  ...routeOf(
    chat,
    call,
    call.eligible.filter((person) => !call.votes.some((vote) => vote.person === person)),
  ),
  wanted: call.state === 'pending',
  fold: foldOf({ ...call, crowded: false }),
  view: (pen) => reminderOf(pen, call),
}));

export const drawEscalation = drawerOf((chat, call) => ({
  destinations: toPeople(chat, chat.core.rulebook.directory.peopleIn(call.ask?.escalateTo ?? [])),
  wanted: call.state === 'pending' && call.home.label.level !== 'private',
  fold: foldOf(call),
}));

/** An edit notifies nobody, so an outcome in doubt gets a message of its own. */
export const drawAlert = drawerOf((chat, call) => ({
  ...routeOf(chat, call, [...call.owners, ...call.eligible]),
  wanted: call.inDoubt,
}));

/** One card for all of an agent's calls that got none of their own. */
export const drawBurst: Drawer = async (chat, agent) => {
  const pending = await pendingCalls(chat.core, agent);
  const subjectsOf = ({ ref }: CallOutline) =>
    (['call', 'reminder', 'escalation'] as const).map((topic) => draw(topic, ref).subject);
  const folded = await foldedCopiesOf(chat.core, pending.flatMap(subjectsOf));
  // Only a folded call's answer redraws the summary, so counting any other would go stale.
  const subjects = new Set(folded.map(({ subject }) => subject));
  const calls = pending.filter((call) => subjectsOf(call).some((subject) => subjects.has(subject)));
  const shared = calls.filter(({ home }) => home.label.level !== 'private');
  return {
    destinations: folded.map(({ platform, address, bare }) => ({
      platform,
      address,
      bare,
      name: nameOf(chat, { platform, address }),
    })),
    instead: (failed) =>
      isDirect(failed)
        ? []
        : toPeople(
            chat,
            shared.flatMap(({ eligible }) => eligible),
          ),
    report: (failures) => reportOn(chat, calls, failures),
    wanted: folded.length > 0,
    retire: folded.length === 0,
    rank: 'summary',
    view: (pen) =>
      summaryOf(
        pen,
        agent,
        calls.filter(({ home }) => mayKnowOf(pen.audience, home)),
      ),
  };
};

function summaryOf(pen: Pen, agent: string, calls: CallOutline[]): View {
  if (calls.length === 0) {
    return {
      title: `A burst of calls from ${agent} is over`,
      blocks: [aside('Nothing here needs an answer any more.')],
    };
  }
  const byTool = new Map<string, number>();
  for (const { toolName } of calls) byTool.set(toolName, (byTool.get(toolName) ?? 0) + 1);
  const approvers = [
    ...new Set(
      calls.flatMap(({ ask, owners, home }) =>
        home.label.level === 'private' ? owners : (ask?.approvers ?? []),
      ),
    ),
  ];
  return {
    title: `${agent} has ${counted(calls.length, 'more call')} waiting`,
    blocks: present(
      text(listed([...byTool].map(([tool, count]) => `${count} × ${tool}`))),
      text(...pen.mentions(approvers), ' may answer. There are too many for a card each.'),
      aside('With no answer the first is denied at ', {
        time: Math.min(...calls.map(({ expiresAt }) => expiresAt)),
      }),
      buttons(
        pen.button('Review', ['batch', agent], { style: 'primary', opensDialog: true }),
        pen.button(`Pause ${agent}`, ['pause', 'agent', agent]),
        pen.button('Cancel all', ['cancel', 'agent', agent], { style: 'danger' }),
      ),
    ),
  };
}

import { noteUndelivered } from '../../operations/calls/undelivered.ts';
import { type CallOutline, type CallSheet, callSheet } from '../../operations/sheets/call.ts';
import { isCallCrowdedOut } from '../../operations/sheets/doubts.ts';
import {
  type Destination,
  type Drawer,
  type Drawing,
  isDirect,
  toChannel,
  toPeople,
} from '../delivery/drawing.ts';
import type { Chat } from '../feature.ts';
import { cardOf, reminderOf } from './card.ts';
import { foldInto } from './summary.ts';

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

type Plan = Omit<Drawing, 'view'> & Partial<Drawing>;

const drawerOf =
  (plan: (chat: Chat, call: CallSheet) => Plan | Promise<Plan>): Drawer =>
  async (chat, ref, justWritten) => {
    const call = await callSheet(chat.core, ref, justWritten);
    return (
      call && {
        view: (pen) => cardOf(pen, call),
        about: { agent: call.agent, task: call.task, call: ref },
        ...(await plan(chat, call)),
      }
    );
  };

const foldOf = ({ agent, crowded, state }: CallSheet): Drawing['fold'] =>
  state === 'handed_off' ? undefined : foldInto('burst', agent, crowded ? 'now' : 'posts back up');

export async function reportOn({ core }: Chat, calls: CallOutline[], failures: string[]): Promise<void> {
  const untold = calls.filter(({ undelivered }) => String(undelivered) !== String(failures));
  await Promise.all(untold.map((call) => noteUndelivered(core, call, failures)));
}

export const drawCall = drawerOf((chat, call) => ({
  ...routeOf(chat, call),
  wanted: call.state === 'pending' || call.state === 'handed_off',
  fold: foldOf(call),
  report: (failures) => reportOn(chat, [call], failures),
}));

export const drawReminder = drawerOf((chat, call) => ({
  ...routeOf(
    chat,
    call,
    call.eligible.filter((person) => !call.votes.some((vote) => vote.person === person)),
  ),
  formerly: routeOf(chat, call).destinations,
  wanted: call.state === 'pending',
  fold: foldOf({ ...call, crowded: false }),
  view: (pen) => reminderOf(pen, call),
}));

export const drawEscalation = drawerOf((chat, call) => ({
  destinations: toPeople(chat, chat.core.rulebook.directory.peopleIn(call.ask?.escalateTo ?? [])),
  wanted: call.state === 'pending' && call.home.label.level !== 'private',
  fold: foldOf(call),
}));

/** An edit notifies nobody, so an outcome in doubt gets a message of its own, unless it is one of many. */
export const drawAlert = drawerOf(async (chat, call) => ({
  ...routeOf(chat, call, [...call.owners, ...call.eligible]),
  wanted: call.inDoubt,
  fold: foldInto(
    'doubts',
    call.agent,
    call.inDoubt && (await isCallCrowdedOut(chat.core, call.ref)) ? 'now' : 'never',
  ),
}));

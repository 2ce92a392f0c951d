import { noteUndelivered } from '../../operations/calls/undelivered.ts';
import { type CallOutline, type CallSheet, callSheet } from '../../operations/sheets/call.ts';
import { isCallCrowdedOut } from '../../operations/sheets/doubts.ts';
import {
  type Destination,
  isDirect,
  type MessagePlan,
  type Planner,
  toChannel,
  toPeople,
} from '../delivery/plan.ts';
import type { Chat } from '../feature.ts';
import { withAbsent } from './absent.ts';
import { cardOf, reminderOf } from './card.ts';
import { foldInto } from './summary.ts';

/** A private call goes to its owner alone. Any other goes to its channel, its approvers or both. */
function routeOf(
  chat: Chat,
  call: CallSheet,
  people = call.eligible,
): Pick<MessagePlan, 'destinations' | 'instead'> {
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

/** The route of a message that asks these people for something. Nothing is looked up for one that is not `wanted`. */
async function askingRoute(chat: Chat, call: CallSheet, wanted: boolean, people = call.eligible) {
  const route = routeOf(chat, call, people);
  // Those to whom it was escalated have a card of their own.
  const escalated = call.sent.includes('escalation') ? (call.ask?.escalateTo ?? []) : [];
  const told = chat.core.rulebook.directory.peopleIn(escalated);
  const untold = people.filter((person) => !told.includes(person));
  return { wanted, ...(wanted ? await withAbsent(chat, call, untold, route) : route) };
}

type Plan = Omit<MessagePlan, 'view'> & Partial<MessagePlan>;

const plannerOf =
  (plan: (chat: Chat, call: CallSheet) => Plan | Promise<Plan>): Planner =>
  async (chat, ref, justWritten) => {
    const call = await callSheet(chat.core, ref, justWritten);
    return (
      call && {
        view: (context) => cardOf(context, call),
        about: { agent: call.agent, task: call.task, call: ref },
        thread: call.task === null ? undefined : { task: call.task, broadcast: true },
        passing: call.state === 'allowed' || call.inFlight,
        answeredAt: call.kind !== 'approval' && call.result ? call.changedAt : call.votes.at(-1)?.at,
        ...(await plan(chat, call)),
      }
    );
  };

const foldOf = ({ agent, crowded }: CallSheet): MessagePlan['fold'] =>
  foldInto('burst', agent, crowded ? 'now' : 'posts back up');

export async function reportOn({ core }: Chat, calls: CallOutline[], failures: string[]): Promise<void> {
  const untold = calls.filter(({ undelivered }) => String(undelivered) !== String(failures));
  await Promise.all(untold.map((call) => noteUndelivered(core, call, failures)));
}

export const planCall = plannerOf(async (chat, call) => ({
  ...(await askingRoute(chat, call, call.state === 'pending')),
  fold: foldOf(call),
  report: (failures) => reportOn(chat, [call], failures),
}));

export const planReminder = plannerOf(async (chat, call) => ({
  ...(await askingRoute(
    chat,
    call,
    call.state === 'pending',
    call.eligible.filter((person) => !call.votes.some((vote) => vote.person === person)),
  )),
  formerly: [...routeOf(chat, call).destinations, ...toPeople(chat, call.eligible)],
  fold: foldOf({ ...call, crowded: false }),
  view: (context) => reminderOf(context, call),
}));

export const planEscalation = plannerOf((chat, call) => ({
  destinations: toPeople(chat, chat.core.rulebook.directory.peopleIn(call.ask?.escalateTo ?? [])),
  wanted: call.state === 'pending' && call.home.label.level !== 'private',
  fold: foldOf(call),
}));

/** An edit notifies nobody, so an outcome in doubt gets a message of its own, unless it is one of many. */
export const planAlert = plannerOf(async (chat, call) => ({
  ...(await askingRoute(chat, call, call.inDoubt, [...call.owners, ...call.eligible])),
  fold: foldInto(
    'doubts',
    call.agent,
    call.inDoubt && (await isCallCrowdedOut(chat.core, call.ref)) ? 'now' : 'never',
  ),
}));

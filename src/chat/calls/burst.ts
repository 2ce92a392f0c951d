import { mayKnowOf } from '../../audience/audience.ts';
import {
  type Copy,
  copiesOf,
  foldedCopiesOf,
  notePlacesOfSummary,
  placesOfSummary,
} from '../../operations/outbox.ts';
import type { CallOutline } from '../../operations/sheets/call.ts';
import { pendingCalls } from '../../operations/sheets/work.ts';
import { draw } from '../../rules/jobs.ts';
import { type Destination, type Drawer, isDirect, nameOf, placeOf, toPeople } from '../delivery/drawing.ts';
import type { Chat } from '../feature.ts';
import { aside, buttons, counted, listed, present, text } from '../layout/words.ts';
import type { Pen } from '../pen.ts';
import type { View } from '../view.ts';
import { reportOn } from './drawers.ts';
import { toolOf } from './heading.ts';

/** One card for all of an agent's calls that got none of their own. */
export const drawBurst: Drawer = async (chat, agent) => {
  const pending = await pendingCalls(chat.core, agent);
  const folded = await foldedCopiesOf(chat.core, pending.flatMap(subjectsOf));
  // Only a folded call's answer redraws the summary, so counting any other would go stale.
  const subjects = new Set(folded.map(({ subject }) => subject));
  const calls = pending.filter((call) => subjectsOf(call).some((subject) => subjects.has(subject)));
  const copies = await Promise.all(calls.map((call) => copiesOfCall(chat, call)));
  const shared = calls.filter(({ home }) => home.label.level !== 'private');
  const destinations = folded.map(({ platform, address, bare }) => ({
    platform,
    address,
    bare,
    name: nameOf(chat, { platform, address }),
  }));
  const approvers = toPeople(chat, [...new Set(shared.flatMap(({ eligible }) => eligible))]);
  return {
    destinations,
    instead: (failed) => (isDirect(failed) ? [] : approvers),
    formerly: await notePlaces(chat, agent, [...destinations, ...approvers]),
    report: (failures) => reportOn(chat, calls, failures),
    wanted: folded.length > 0,
    retire: folded.length === 0,
    rank: 'summary',
    view(pen, where) {
      const here = (wanted: Folded) =>
        calls.filter(
          (call, index) =>
            mayKnowOf(pen.audience, call.home) && foldedAt(where, copies[index] ?? []) === wanted,
        );
      return summaryOf(pen, agent, here('card'), here('reminder'));
    },
  };
};

const subjectsOf = ({ ref }: CallOutline): string[] =>
  (['call', 'reminder', 'escalation'] as const).map((topic) => draw(topic, ref).subject);

const copiesOfCall = async ({ core }: Chat, call: CallOutline): Promise<Copy[]> =>
  (await Promise.all(subjectsOf(call).map((subject) => copiesOf(core, subject)))).flat();

type Folded = 'card' | 'reminder' | undefined;

/** What of a call the summary in this place stands for. Each place has its own backlog, so they differ. */
function foldedAt(where: Pick<Copy, 'platform' | 'address'>, copies: Copy[]): Folded {
  const isFolded = ({ message }: Copy) => message === null;
  const here = copies.filter((copy) => placeOf(copy) === placeOf(where));
  // A summary that a channel would not take goes to the approvers.
  if (here.length === 0)
    return isDirect(where) && copies.some((copy) => isFolded(copy) && !isDirect(copy)) ? 'card' : undefined;
  if (!here.some(isFolded)) return undefined;
  const hasCard = here.some((copy) => !isFolded(copy) && !copy.subject.startsWith('reminder/'));
  return hasCard ? 'reminder' : 'card';
}

/**
 * Every place where this agent's summaries may have gone. Once its calls are answered, nothing else says
 * where to look for a post in doubt, so a new place is noted before anything is sent there.
 */
async function notePlaces({ core }: Chat, agent: string, next: Destination[]): Promise<Destination[]> {
  const noted = await placesOfSummary<Destination>(core, agent);
  const places = [...new Map([...noted, ...next].map((to) => [placeOf(to), to])).values()];
  if (places.length > noted.length) await notePlacesOfSummary(core, agent, places);
  return places;
}

export function countedByTool(pen: Pen, calls: CallOutline[]): string {
  const byTool = new Map<string, number>();
  for (const tool of calls.map((call) => toolOf(pen, call))) byTool.set(tool, (byTool.get(tool) ?? 0) + 1);
  return listed([...byTool].map(([tool, count]) => `${count} × ${tool}`));
}

/** `more` have no card here. `overdue` have one, and the summary is their reminder. */
function summaryOf(pen: Pen, agent: string, more: CallOutline[], overdue: CallOutline[]): View {
  const calls = [...more, ...overdue];
  if (calls.length === 0) {
    return {
      title: `A burst of calls from ${agent} is over`,
      blocks: [aside('The calls that it stood for no longer wait.')],
    };
  }
  const approvers = [
    ...new Set(
      calls.flatMap(({ ask, owners, home }) =>
        home.label.level === 'private' ? owners : (ask?.approvers ?? []),
      ),
    ),
  ];
  return {
    title:
      more.length > 0
        ? `${agent} has ${counted(more.length, 'more call')} waiting`
        : `Still waiting: ${counted(overdue.length, 'call')} from ${agent}`,
    blocks: present(
      more.length > 0 && text(`${countedByTool(pen, more)}. There are too many for a card each.`),
      overdue.length > 0 && text(`Still waiting on their own cards: ${countedByTool(pen, overdue)}.`),
      text(...pen.mentions(approvers), ' may answer.'),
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

import { mayKnowOf } from '../../audience/audience.ts';
import {
  type Copy,
  copiesOf,
  foldedCopiesOf,
  notePlacesOfSummary,
  placesOfSummary,
} from '../../operations/outbox.ts';
import type { CallOutline } from '../../operations/sheets/call.ts';
import { draw, PRIORITY, subjectFor, type Topic } from '../../rules/jobs.ts';
import {
  type Destination,
  type Fold,
  isDirect,
  type MessagePlan,
  nameOf,
  placeOf,
  toPeople,
} from '../delivery/plan.ts';
import type { Chat } from '../feature.ts';
import { listed } from '../layout/words.ts';
import type { View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { toolOf } from './heading.ts';

/** Lets the arrivals and answers of a burst share one edit of its summary. */
const SUMMARY_DELAY_MS = 1_000;

export const foldInto = (summary: 'burst' | 'doubts', agent: string, when: Fold['when']): Fold => ({
  when,
  into: { delayMs: SUMMARY_DELAY_MS, ...draw(summary, agent, agent, PRIORITY.summary) },
});

interface Summary {
  agent: string;
  /** The calls that it may stand for, and which of their messages. */
  among: CallOutline[];
  topics: Topic[];
  /** Who is told directly when a call's channel will not take the summary. */
  people(call: CallOutline): string[];
  report?(calls: CallOutline[], failures: string[]): Promise<void>;
  /** `more` have no message in this place. `overdue` have one, and the summary is their reminder. */
  view(context: ViewContext, more: CallOutline[], overdue: CallOutline[]): View;
}

/** One message, in each place, for all of an agent's calls whose own was folded there. */
export async function planSummary(chat: Chat, summary: Summary): Promise<MessagePlan> {
  const { agent, among, topics, people, report } = summary;
  const subjectsOf = ({ ref }: CallOutline) => topics.map((topic) => subjectFor(topic, ref));
  const copiesOfCall = async (call: CallOutline) =>
    (await Promise.all(subjectsOf(call).map((subject) => copiesOf(chat.core, subject)))).flat();

  const folded = await foldedCopiesOf(chat.core, among.flatMap(subjectsOf));
  // Only a folded call's answer redraws the summary, so counting any other would go stale.
  const subjects = new Set(folded.map(({ subject }) => subject));
  const calls = among.filter((call) => subjectsOf(call).some((subject) => subjects.has(subject)));
  const copies = await Promise.all(calls.map(copiesOfCall));
  const shared = calls.filter(({ home }) => home.label.level !== 'private');
  const destinations = folded.map(({ platform, address, bare }) => ({
    platform,
    address,
    bare,
    name: nameOf(chat, { platform, address }),
  }));
  const direct = toPeople(chat, shared.flatMap(people));
  return {
    destinations,
    instead: (failed) => (isDirect(failed) ? [] : direct),
    formerly: await notePlaces(chat, agent, [...destinations, ...direct]),
    report: report && ((failures) => report(calls, failures)),
    wanted: folded.length > 0,
    retire: folded.length === 0,
    view(context, where) {
      const here = (wanted: Folded) =>
        calls.filter(
          (call, index) =>
            mayKnowOf(context.audience, call.home) && foldedAt(where, copies[index] ?? []) === wanted,
        );
      return summary.view(context, here('card'), here('reminder'));
    },
  };
}

type Folded = 'card' | 'reminder' | undefined;

/** What of a call the summary in this place stands for. Each place has its own backlog, so they differ. */
function foldedAt(where: Pick<Copy, 'platform' | 'address'>, copies: Copy[]): Folded {
  const isFolded = ({ message }: Copy) => message === null;
  // An adopted summary counts what the one beside it does.
  const here = copies.filter((copy) => placeOf(copy) === placeOf(where).replace(/#.*/, ''));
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

export function countedByTool(context: ViewContext, calls: CallOutline[]): string {
  const byTool = new Map<string, number>();
  for (const tool of calls.map((call) => toolOf(context, call)))
    byTool.set(tool, (byTool.get(tool) ?? 0) + 1);
  return listed([...byTool].map(([tool, count]) => `${count} × ${tool}`));
}

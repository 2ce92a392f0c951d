import { mayKnowOf } from '../../audience/audience.ts';
import { foldedCopiesOf, notebookFor } from '../../operations/outbox.ts';
import type { CallOutline } from '../../operations/sheets/call.ts';
import { pendingCalls } from '../../operations/sheets/work.ts';
import { draw } from '../../rules/jobs.ts';
import { type Destination, type Drawer, isDirect, nameOf, placeOf, toPeople } from '../delivery/drawing.ts';
import type { Chat } from '../feature.ts';
import { aside, buttons, counted, listed, present, text } from '../layout/words.ts';
import type { Pen } from '../pen.ts';
import type { View } from '../view.ts';
import { reportOn } from './drawers.ts';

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
    view: (pen) =>
      summaryOf(
        pen,
        agent,
        calls.filter(({ home }) => mayKnowOf(pen.audience, home)),
      ),
  };
};

/**
 * Every place where this agent's summaries may have gone. Once its calls are answered, nothing else says
 * where to look for a post in doubt, so a new place is noted before anything is sent there.
 */
async function notePlaces({ core }: Chat, agent: string, next: Destination[]): Promise<Destination[]> {
  const notebook = notebookFor(core, 'summaries');
  const noted: Destination[] = JSON.parse((await notebook.read(agent)) ?? '[]');
  const places = [...new Map([...noted, ...next].map((to) => [placeOf(to), to])).values()];
  if (places.length > noted.length) await notebook.write(agent, JSON.stringify(places));
  return places;
}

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

import type { CallOutline } from '../../operations/sheets/call.ts';
import { agentsOf, callsKnownTo, namedHolds, tasksKnownTo } from '../../operations/sheets/work.ts';
import { describeHold, type Hold, holdOn } from '../../rules/holds.ts';
import type { Visit } from '../feature.ts';
import { less, sizeOf } from '../layout/pages.ts';
import { aside, buttons, counted, present, sentence, span, text } from '../layout/words.ts';
import type { Pen } from '../pen.ts';
import { firstTriggers } from '../triggers/status.ts';
import { type Block, ROOM, type View } from '../view.ts';
import { entryOfTask } from './entry.ts';

const AGENTS_ON_A_PAGE = 4;
const TASKS_ON_A_PAGE = 6;
const FOOTER = { weight: 100, blocks: 3 };

/** The work that belongs to the conversation: a channel's own, or in private all that is the person's. */
export async function statusView(
  visit: Visit,
  pen: Pen,
  agent: string | undefined,
  page: number,
): Promise<View> {
  const { core } = visit;
  const { audience } = pen;
  const agents = agent === undefined ? agentsOf(core, audience) : [agent];
  const [holds, calls, { tasks, total }] = await Promise.all([
    namedHolds(core),
    callsKnownTo(core, audience, { agents }),
    tasksKnownTo(core, audience, { agent, skip: page * TASKS_ON_A_PAGE, limit: TASKS_ON_A_PAGE }),
  ]);
  const busy = new Set([...calls, ...holds].map((one) => one.agent));
  const ordered = agents.toSorted((one, other) => Number(busy.has(other)) - Number(busy.has(one)));
  const pages = Math.max(Math.ceil(total / TASKS_ON_A_PAGE), Math.ceil(agents.length / AGENTS_ON_A_PAGE));
  const turn = (label: string, to: number) => pen.button(label, ['status', agent ?? '', to]);
  const revoked = holds.filter(({ scope }) => scope === 'credential').slice(0, 5);
  const work = present(
    pages === 0 && text(pen.reader ? 'No agent or task is yours.' : 'No agent works in this conversation.'),
    ...ordered.slice(page * AGENTS_ON_A_PAGE, (page + 1) * AGENTS_ON_A_PAGE).flatMap((name) =>
      entryOfAgent(
        pen,
        name,
        holdOn(holds, { agent: name }),
        calls.filter((call) => call.agent === name),
      ),
    ),
    pages > 0 && revoked.length > 0 && aside(revoked.map((hold) => sentence(describeHold(hold))).join(' ')),
    ...tasks.flatMap((task) => entryOfTask(pen, task)),
  );
  const room = less(less(ROOM.message, sizeOf(work)), FOOTER);
  const triggers = page === 0 ? await firstTriggers(visit, pen, agent, room) : undefined;

  return {
    title:
      agent === undefined
        ? pen.reader
          ? 'Your agents’ work'
          : 'Work in this conversation'
        : `The work of ${agent}`,
    blocks: present(
      ...work,
      ...(triggers?.blocks ?? []),
      pages > 1 && aside(`Page ${page + 1} of ${pages}, with ${counted(total, 'task')} in all.`),
      buttons(
        page > 0 && turn('Back', page - 1),
        page + 1 < pages && turn('Next', page + 1),
        triggers?.more,
        !pen.reader &&
          pen.button('See mine privately', ['status-privately', agent ?? ''], { opensDialog: true }),
      ),
    ),
  };
}

function entryOfAgent(pen: Pen, agent: string, hold: Hold | undefined, calls: CallOutline[]): Block[] {
  const pending = calls.filter(({ state }) => state === 'pending');
  const [oldest] = pending;
  const running = calls.filter(({ inFlight }) => inFlight).length;
  const doubts = calls.filter(({ inDoubt }) => inDoubt);
  const facts = present(
    hold && describeHold(hold),
    running > 0 && `${counted(running, 'call')} in flight`,
    oldest &&
      `${counted(pending.length, 'call')} waiting on ${oldest.ask?.approvers.slice(0, 5).join(' or ')} for ${span(pen.now - oldest.createdAt)}`,
    doubts.length > 0 && `${counted(doubts.length, 'write')} of unknown outcome`,
  );
  const paused = hold?.kind === 'pause';
  const everyone = hold?.scope === 'all';
  return present(
    text(
      { bold: hold ? `${agent} is blocked` : agent },
      `\n${facts.map(sentence).join(' ') || 'No open calls.'}`,
    ),
    buttons(
      paused
        ? pen.button(everyone ? 'Resume all' : `Resume ${agent}`, ['resume', hold.scope, hold.target])
        : pen.button(`Pause ${agent}`, ['pause', 'agent', agent]),
      pen.button('Cancel its work', ['cancel', 'agent', agent], { style: 'danger' }),
      oldest && pen.button('Review', ['batch', agent], { opensDialog: true }),
      doubts[0] && pen.button('Record outcome', ['settle-form', doubts[0].ref], { opensDialog: true }),
    ),
  );
}

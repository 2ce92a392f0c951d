import { entryName } from '../../config/agent-names.ts';
import { withBusyPersonalAgents } from '../../operations/keys/agents.ts';
import { type CallGroup, callsKnownTo } from '../../operations/sheets/call-groups.ts';
import {
  agentsOf,
  heldPersonalAgents,
  mayKnowOfAgent,
  namedHolds,
  openTasksKnownTo,
} from '../../operations/sheets/work.ts';
import { isUnclaimed } from '../../rules/calls/call.ts';
import { type Controllable, controllableAgent } from '../../rules/controls.ts';
import { offers, whyHeld } from '../controls/offers.ts';
import type { Visit } from '../feature.ts';
import { less, sizeOf } from '../layout/pages.ts';
import { aside, buttons, counted, listed, present, text } from '../layout/words.ts';
import { firstTriggers } from '../triggers/status.ts';
import { ROOM, type View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { entryOfAgent } from './agents.ts';
import { endedLately } from './ended.ts';
import { entryOfTask } from './entry.ts';

const FOOTER = { weight: 300, blocks: 6 };
const IN_CHAT = { agents: 4, tasks: 6, ended: 3, triggers: 3, room: less(ROOM.message, FOOTER) };
/** A terminal has no button for the next page, and room to scroll. */
const AT_A_TERMINAL = {
  agents: 200,
  tasks: 200,
  ended: 10,
  triggers: 50,
  room: { weight: 1e6, blocks: 1e4 },
};

/**
 * The work that belongs to the conversation: a channel's own, or in private all that is the person's. Their own
 * tasks come first, then agents with something open, other tasks, what has ended, what is to come and idle agents.
 */
export async function statusView(
  visit: Visit,
  context: ViewContext,
  agent: string | undefined,
  page: number,
): Promise<View> {
  const { core, person } = visit;
  const { audience } = context;
  const most = visit.sender ? IN_CHAT : AT_A_TERMINAL;
  const named = agent === undefined ? agentsOf(core, audience) : [agent];
  const [working, holds] = await Promise.all([withBusyPersonalAgents(core, named), namedHolds(core)]);
  const held = heldPersonalAgents(core.rulebook, audience, holds).filter((one) =>
    named.includes(entryName(one)),
  );
  const names = [...new Set([...working, ...held])].filter((name) =>
    mayKnowOfAgent(core.rulebook, audience, name),
  );
  const [calls, { tasks, total, counts, cancellable }] = await Promise.all([
    callsKnownTo(core, audience, { agents: names }),
    openTasksKnownTo(core, audience, { agent, first: person, skip: page * most.tasks, limit: most.tasks }),
  ]);
  const callsOf = new Map(names.map((name): [string, CallGroup[]] => [name, []]));
  for (const call of calls) callsOf.get(call.agent)?.push(call);
  const agents = [...callsOf].map(([name, open]) => {
    const hasWork = cancellable.has(name) || open.some(isUnclaimed);
    const taskCount = counts.get(name) ?? 0;
    return { open, taskCount, controllable: controllableAgent(holds, name, hasWork) };
  });
  const isIdle = ({ open, taskCount, controllable }: (typeof agents)[number]) =>
    open.length + taskCount + controllable.holds.length === 0;
  // Other people's own agents are listed only for something of their own.
  const isListed = ({ open, taskCount, controllable: { name, holds } }: (typeof agents)[number]) =>
    named.includes(name) || open.length + taskCount > 0 || holds.some(({ target }) => target === name);
  const busy = agents
    .filter((one) => !isIdle(one) && isListed(one))
    .sort((one, other) => Number(other.open.length > 0) - Number(one.open.length > 0));
  const quiet = (page === 0 ? agents : [])
    .filter((one) => isIdle(one) && isListed(one))
    .map(({ controllable }) => controllable);
  const withBusyUsers = new Set(busy.map(({ controllable }) => entryName(controllable.name)));
  const hasBusyUser = ({ name }: Controllable) => withBusyUsers.has(name);
  const idle = quiet.filter((one) => !hasBusyUser(one));
  const pauseForEveryone = quiet
    .filter(hasBusyUser)
    .slice(0, IN_CHAT.agents)
    .flatMap((one) => offers(context, person, one, { pause: `Pause ${one.name} for everyone` }));
  const pages = Math.max(Math.ceil(total / most.tasks), Math.ceil(busy.length / most.agents));

  const revoked = holds.filter(({ scope }) => scope === 'credential');
  const entries = (mine: boolean) =>
    tasks
      .filter(({ owner }) => (owner === person) === mine)
      .flatMap((task) => entryOfTask(context, task, person));
  const open = present(
    ...entries(true),
    ...busy
      .slice(page * most.agents, (page + 1) * most.agents)
      .flatMap((one) => entryOfAgent(context, person, one.controllable, one.open, one.taskCount)),
    buttons(...pauseForEveryone),
    names.length > 0 && revoked.length > 0 && aside(whyHeld(revoked)),
    ...entries(false),
  );
  const room = less(most.room, sizeOf(open));
  const ended = page === 0 ? await endedLately(visit, context, agent, most.ended, room) : undefined;
  const triggers =
    ended && (await firstTriggers(visit, context, agent, most.triggers, less(room, sizeOf(ended.blocks))));
  const work = [...open, ...(ended?.blocks ?? []), ...(triggers?.blocks ?? [])];
  const toPage = (label: string, to: number) => context.button(label, ['status', agent ?? '', to]);
  const none =
    page > 0
      ? 'There is no more.'
      : context.reader
        ? 'No agent or task is yours.'
        : 'No agent works in this conversation.';

  return {
    title: agent
      ? `The work of ${agent}`
      : context.reader
        ? 'Your agents’ work'
        : 'Work in this conversation',
    blocks: present(
      ...work,
      work.length + idle.length === 0 && text(none),
      idle.length > 0 && text(`No open work here: ${listed(idle.map(({ name }) => name))}.`),
      idle.length <= IN_CHAT.agents &&
        buttons(...idle.flatMap((one) => offers(context, person, one, { pause: true }))),
      page < pages &&
        pages > 1 &&
        aside(`Page ${page + 1} of ${pages}, with ${counted(total, 'open task')} in all.`),
      buttons(
        page > 0 && toPage('Back', page - 1),
        page + 1 < pages && toPage('Next', page + 1),
        ended?.more,
        triggers?.more,
        !context.reader &&
          context.button('See mine privately', ['status-privately', agent ?? ''], { opensDialog: true }),
      ),
    ),
  };
}

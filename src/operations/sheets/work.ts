import { type Audience, mayKnowOf } from '../../audience/audience.ts';
import { userOf } from '../../config/agent-names.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { type Controllable, controllableTask } from '../../rules/controls.ts';
import { countOf, type Group } from '../../rules/groups.ts';
import type { Hold } from '../../rules/holds.ts';
import { mayStop } from '../../rules/rights.ts';
import { isCancellable, type Task } from '../../rules/tasks/task.ts';
import { allHolds } from '../../store/agent-state.ts';
import { openCalls, UNCLAIMED } from '../../store/calls.ts';
import { lastEndedOfAgents } from '../../store/overview.ts';
import { compare } from '../../store/sql.ts';
import { taskGroups, tasksInGroups } from '../../store/task-groups.ts';
import { endedTasks, isOpenAmong } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { withBusyPersonalAgents, withPersonalAgents } from '../keys/agents.ts';
import { type CallOutline, outlineOfCall } from './call.ts';
import { callsKnownTo } from './call-groups.ts';
import { homeOfTask, sheetsOfTasks, type TaskSheet } from './task.ts';

/** The agents that belong to a channel, or that a person may stop. Of people's own agents, it has only the reader's. */
export function agentsOf({ rulebook }: Core, audience: Audience): string[] {
  const own = audience.kind === 'person' ? rulebook.agentsOfUser(audience.person) : [];
  return [...own, ...rulebook.agentNames()].filter((name) => {
    if (audience.kind === 'person') return mayStop(rulebook, audience.person, { agents: [name] });
    const { channel, channels = [] } = rulebook.agent(name) ?? {};
    return audience.channel !== undefined && [channel, ...channels].includes(audience.channel);
  });
}

/** How a person's own agent stands is told only in private, to those who may stop it. */
export const mayKnowOfAgent = (rulebook: Rulebook, audience: Audience, agent: string): boolean =>
  userOf(agent) === undefined ||
  (audience.kind === 'person' && mayStop(rulebook, audience.person, { agents: [agent] }));

/** The people's own agents that have a hold of their own, as far as this audience may know of them. */
export const heldPersonalAgents = (rulebook: Rulebook, audience: Audience, holds: Hold[]): string[] =>
  [
    ...new Set(holds.flatMap(({ scope, target }) => (scope === 'agent' && userOf(target) ? target : []))),
  ].filter((agent) => mayKnowOfAgent(rulebook, audience, agent));

interface Page {
  agent?: string | undefined;
  skip?: number;
  limit: number;
}

interface OpenPage extends Page {
  owner?: string;
  /** Whose own come first: those that they asked for, then the rest that they own. */
  first?: string;
  where?(task: Controllable): boolean;
}

/**
 * A page of the open tasks that this audience may know of, oldest first. `counts` has how many each agent has on
 * any page, and `cancellable` the agents with one that a cancel would end.
 */
export async function openTasksKnownTo(
  core: Core,
  audience: Audience,
  { agent, owner, first, where, skip = 0, limit }: OpenPage,
): Promise<{ tasks: TaskSheet[]; total: number; counts: Map<string, number>; cancellable: Set<string> }> {
  const { db } = core.store;
  const channel = audience.kind === 'shared' ? audience.channel : undefined;
  const set = isOpenAmong({
    agents: agent === undefined ? undefined : await withBusyPersonalAgents(core, [agent]),
    channel,
    owner,
  });
  const isNowhere = audience.kind === 'shared' && channel === undefined;
  const known = (isNowhere ? [] : await taskGroups(db, set)).filter(({ oldest }) =>
    isKnown(core, audience, oldest),
  );
  const holds = where ? await allHolds(db) : [];
  const listed = known.filter(({ oldest }) => !where || where(controllableTask(holds, oldest)));

  const rankOf = ({ oldest }: Group<Task>) =>
    Number(oldest.owner === first) + Number(oldest.requester === first);
  const page: Task[] = [];
  let toSkip = skip;
  for (const rank of [2, 1, 0]) {
    const groups = listed.filter((group) => rankOf(group) === rank);
    if (toSkip < countOf(groups) && page.length < limit)
      page.push(...(await tasksInGroups(db, set, groups, limit - page.length, toSkip)));
    toSkip = Math.max(0, toSkip - countOf(groups));
  }
  const counts = new Map<string, number>();
  for (const { oldest, count } of known) counts.set(oldest.agent, (counts.get(oldest.agent) ?? 0) + count);
  return {
    tasks: await sheetsOfTasks(core, page),
    total: countOf(listed),
    counts,
    cancellable: new Set(known.flatMap(({ oldest }) => (isCancellable(oldest) ? oldest.agent : []))),
  };
}

/** A page of the ended tasks that this audience may know of, the latest first. With `own`, only its reader's. */
export async function endedTasksKnownTo(
  core: Core,
  audience: Audience,
  { agent, own, skip = 0, limit }: Page & { own?: boolean },
): Promise<TaskSheet[]> {
  const { db } = core.store;
  if (audience.kind === 'shared' && audience.channel === undefined) return [];
  const agents = agent === undefined ? undefined : await withPersonalAgents(core, [agent]);
  const theirs = audience.kind === 'shared' ? { channel: audience.channel } : { owner: audience.person };
  const kept =
    audience.kind === 'shared' || own
      ? []
      : agentsOf(core, audience).filter((name) => name === (agent ?? name));
  const found = await Promise.all([
    endedTasks(db, { agents, ...theirs }, skip + limit),
    kept.length > 0 ? lastEndedOfAgents(db, kept, skip + limit) : [],
  ]);
  const all = [...new Map(found.flat().map((task) => [task.ref, task])).values()].sort(
    (one, other) => other.changedAt - one.changedAt || compare(one.ref, other.ref),
  );
  return sheetsOfTasks(core, all.filter((task) => isKnown(core, audience, task)).slice(skip, skip + limit));
}

const isKnown = ({ rulebook }: Core, audience: Audience, task: Task): boolean =>
  mayKnowOf(audience, homeOfTask(rulebook, task));

/** Those of these agents with an unclaimed call outside any task that this audience may know of. */
export async function agentsWithLooseCalls(
  core: Core,
  audience: Audience,
  agents: string[],
): Promise<string[]> {
  const calls = await callsKnownTo(core, audience, { agents, tasks: null, states: UNCLAIMED });
  return calls.map(({ agent }) => agent);
}

/** The holds on everything, agents and credentials. Their targets are names from the config. */
export async function namedHolds(core: Core): Promise<Hold[]> {
  return (await allHolds(core.store.db)).filter(
    ({ scope }) => scope === 'all' || scope === 'agent' || scope === 'credential',
  );
}

/** For a card that is drawn once for each audience, and asks `mayKnowOf` itself. */
export async function pendingCalls(core: Core, agent: string): Promise<CallOutline[]> {
  const calls = await openCalls(core.store.db, { agents: [agent], states: ['pending'] });
  return calls.map((call) => outlineOfCall(core.rulebook, call));
}

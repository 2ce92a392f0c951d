import { type Audience, mayKnowOf } from '../../audience/audience.ts';
import { type Controllable, controllableTask, isCancellable } from '../../rules/controls.ts';
import type { Hold } from '../../rules/holds.ts';
import { mayStop } from '../../rules/rights.ts';
import type { Task } from '../../rules/tasks/task.ts';
import { allHolds } from '../../store/agent-state.ts';
import { type OpenCalls, openCalls } from '../../store/calls.ts';
import { lastEndedOfAgents, someLooseCalls } from '../../store/overview.ts';
import { compare } from '../../store/sql.ts';
import { endedTasks, openTasks } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { type CallOutline, outlineOfCall } from './call.ts';
import { homeOfTask, sheetsOfTasks, type TaskSheet } from './task.ts';

/** The agents that belong to a channel, or that a person may stop. */
export function agentsOf({ rulebook }: Core, audience: Audience): string[] {
  return rulebook.agentNames().filter((name) => {
    if (audience.kind === 'person') return mayStop(rulebook, audience.person, { agents: [name] });
    const { channel, channels = [] } = rulebook.agent(name) ?? {};
    return audience.channel !== undefined && [channel, ...channels].includes(audience.channel);
  });
}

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
 * A page of the open tasks that this audience may know of, oldest first. `agents` has the agent of each on
 * any page, and `cancellable` of each that a cancel would end.
 */
export async function openTasksKnownTo(
  core: Core,
  audience: Audience,
  { agent, owner, first, where, skip = 0, limit }: OpenPage,
): Promise<{ tasks: TaskSheet[]; total: number; agents: string[]; cancellable: Set<string> }> {
  const { db } = core.store;
  const channel = audience.kind === 'shared' ? audience.channel : undefined;
  const agents = agent === undefined ? undefined : [agent];
  const isNowhere = audience.kind === 'shared' && channel === undefined;
  const known = knownTo(core, audience, isNowhere ? [] : await openTasks(db, { agents, channel, owner }));
  const holds = where ? await allHolds(db) : [];
  const rank = (task: Task) => Number(task.owner === first) + Number(task.requester === first);
  const all = known
    .filter((task) => !where || where(controllableTask(holds, task)))
    .sort((one, other) => rank(other) - rank(one));
  return {
    tasks: await sheetsOfTasks(core, all.slice(skip, skip + limit)),
    total: all.length,
    agents: known.map((task) => task.agent),
    cancellable: new Set(known.filter(isCancellable).map((task) => task.agent)),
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
  const agents = agent === undefined ? undefined : [agent];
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
  return sheetsOfTasks(core, knownTo(core, audience, all).slice(skip, skip + limit));
}

const knownTo = ({ rulebook }: Core, audience: Audience, tasks: Task[]): Task[] =>
  tasks.filter((task) => mayKnowOf(audience, homeOfTask(rulebook, task)));

/** Those of these agents with an unclaimed call outside any task that this audience may know of. */
export async function agentsWithLooseCalls(
  core: Core,
  audience: Audience,
  agents: string[],
): Promise<string[]> {
  const calls = await someLooseCalls(core.store.db, agents);
  return calls
    .filter((call) => mayKnowOf(audience, outlineOfCall(core.rulebook, call).home))
    .map(({ agent }) => agent);
}

/** The open calls that this audience may know of, oldest first. */
export async function callsKnownTo(
  core: Core,
  audience: Audience,
  filter: OpenCalls,
): Promise<CallOutline[]> {
  const calls = await openCalls(core.store.db, filter);
  return calls
    .map((call) => outlineOfCall(core.rulebook, call))
    .filter(({ home }) => mayKnowOf(audience, home));
}

/** The calls that wait for this person's answer, oldest first. A private call waits only for its owner. */
export async function waitingFor(core: Core, person: string, agent?: string): Promise<CallOutline[]> {
  const audience: Audience = { kind: 'person', person, member: false, channels: [] };
  const calls = await callsKnownTo(core, audience, {
    state: 'pending',
    agents: agent === undefined ? undefined : [agent],
  });
  return calls.filter((call) => waitsFor(call, person));
}

export const waitsFor = ({ state, home: { label }, eligible, votes }: CallOutline, person: string): boolean =>
  state === 'pending' &&
  (label.level === 'private' ? label.person === person : eligible.includes(person)) &&
  !votes.some((vote) => vote.person === person);

/** The holds on everything, agents and credentials. Their targets are names from the config. */
export async function namedHolds(core: Core): Promise<Hold[]> {
  return (await allHolds(core.store.db)).filter(
    ({ scope }) => scope === 'all' || scope === 'agent' || scope === 'credential',
  );
}

/** For a card that is drawn once for each audience, and asks `mayKnowOf` itself. */
export async function pendingCalls(core: Core, agent: string): Promise<CallOutline[]> {
  const calls = await openCalls(core.store.db, { agents: [agent], state: 'pending' });
  return calls.map((call) => outlineOfCall(core.rulebook, call));
}

import { type Audience, mayKnowOf } from '../../audience/audience.ts';
import type { Hold } from '../../rules/holds.ts';
import { mayStop } from '../../rules/rights.ts';
import type { Task } from '../../rules/tasks/task.ts';
import { type OpenCalls, openCalls } from '../../store/calls.ts';
import { allHolds } from '../../store/standing.ts';
import { endedTasks, openTasks } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { type CallOutline, outlineOfCall } from './call.ts';
import { homeOfTask, sheetsOfTasks, type TaskSheet } from './task.ts';

const RECENT_MS = 24 * 3_600_000;
const MOST_RECENT = 5;

/** The agents that belong to a channel, or that a person may stop. */
export function agentsOf({ rulebook }: Core, audience: Audience): string[] {
  return rulebook.agentNames().filter((name) => {
    if (audience.kind === 'person') return mayStop(rulebook, audience.person, { agents: [name] });
    const { channel, channels = [] } = rulebook.agent(name) ?? {};
    return audience.channel !== undefined && [channel, ...channels].includes(audience.channel);
  });
}

/** A page of the tasks that this audience may know of: open ones oldest first, then a few that just ended. */
export async function tasksKnownTo(
  core: Core,
  audience: Audience,
  { agent, owner, skip, limit }: { agent?: string | undefined; owner?: string; skip: number; limit: number },
): Promise<{ tasks: TaskSheet[]; total: number }> {
  const { db } = core.store;
  if (audience.kind === 'shared' && audience.channel === undefined) return { tasks: [], total: 0 };
  const agents = agent === undefined ? undefined : [agent];
  const channel = audience.kind === 'shared' ? audience.channel : undefined;
  const reader = audience.kind === 'person' ? audience.person : undefined;
  const known = (tasks: Task[]) =>
    tasks.filter((task) => mayKnowOf(audience, homeOfTask(core.rulebook, task)));

  const open = known(await openTasks(db, { agents, channel, owner }));
  const ended = known(
    await endedTasks(db, { agents, channel, owner: reader }, core.store.now() - RECENT_MS, MOST_RECENT),
  );
  const all = [...open, ...ended];
  return { tasks: await sheetsOfTasks(core, all.slice(skip, skip + limit)), total: all.length };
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
  return calls.filter(
    ({ home, eligible, votes }) =>
      (home.label.level === 'private' || eligible.includes(person)) &&
      !votes.some((vote) => vote.person === person),
  );
}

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

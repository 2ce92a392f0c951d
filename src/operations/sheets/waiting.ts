import { countCalls, inGroups, newestCall } from '../../store/call-groups.ts';
import type { OpenCalls } from '../../store/calls.ts';
import type { Core } from '../core/core.ts';
import { withBusyPersonalAgents } from '../keys/agents.ts';
import type { CallOutline } from './call.ts';
import { type CallGroup, callGroups } from './call-groups.ts';

export const waitsFor = ({ state, home: { label }, eligible, votes }: CallOutline, person: string): boolean =>
  state === 'pending' &&
  (label.level === 'private' ? label.person === person : eligible.includes(person)) &&
  !votes.some((vote) => vote.person === person);

/** The calls that wait for this person's answer. A private call waits only for its owner. */
export const waitingFor = async (core: Core, person: string, agent?: string): Promise<CallGroup[]> =>
  callGroups(
    core,
    {
      states: ['pending'],
      agents: agent === undefined ? await withBusyPersonalAgents(core, core.rulebook.agentNames()) : [agent],
    },
    (call) => waitsFor(call, person),
  );

/** How many of them come after a cursor, or up to one. */
export const countWaiting = async (
  { store }: Core,
  groups: CallGroup[],
  range: Pick<OpenCalls, 'after' | 'upTo'>,
): Promise<number> => (groups.length === 0 ? 0 : countCalls(store.db, { ...inGroups(groups), ...range }));

export const newestWaiting = async ({ store }: Core, groups: CallGroup[]): Promise<string> =>
  groups.length === 0 ? '' : newestCall(store.db, inGroups(groups));

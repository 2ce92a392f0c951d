import { type Audience, mayKnowOf } from '../../audience/audience.ts';
import type { CallHead } from '../../rules/calls/call.ts';
import { countOf, type Group } from '../../rules/groups.ts';
import { closedCallGroups, inGroups, openCallGroups } from '../../store/call-groups.ts';
import { type OpenCalls, openCalls } from '../../store/calls.ts';
import type { Core } from '../core/core.ts';
import { type CallOutline, outlineOfCall } from './call.ts';

/** A number of calls that are alike, as the outline of the oldest. */
export type CallGroup = CallOutline & Omit<Group<CallHead>, 'oldest'>;

type Test = (call: CallOutline) => boolean;

const outlined = ({ rulebook }: Core, groups: Group<CallHead>[]): CallGroup[] =>
  groups.map(({ oldest, likeness, count }) => ({ ...outlineOfCall(rulebook, oldest), likeness, count }));

/** The open calls that pass a test of what a group's calls share, the group with the oldest first. */
export const callGroups = async (core: Core, filter: OpenCalls, test: Test): Promise<CallGroup[]> =>
  outlined(core, await openCallGroups(core.store.db, filter)).filter(test);

export const callsKnownTo = (core: Core, audience: Audience, filter: OpenCalls): Promise<CallGroup[]> =>
  callGroups(core, filter, ({ home }) => mayKnowOf(audience, home));

/** The oldest calls in these groups. The filter must be as narrow as the one that found them. */
export async function firstCallsIn(
  core: Core,
  groups: CallGroup[],
  filter: OpenCalls,
  limit: number,
): Promise<CallOutline[]> {
  if (groups.length === 0) return [];
  const calls = await openCalls(core.store.db, { ...filter, ...inGroups(groups) }, limit);
  return calls.map((call) => outlineOfCall(core.rulebook, call));
}

const MOST_NAMED = 50;

/** What a receipt says of open calls. */
export interface CountedCalls {
  calls: CallGroup[];
  /** The first of those in flight or in doubt whose tools' names the agent chose, which a group does not tell apart. */
  named: CallOutline[];
}

export async function countedCalls(core: Core, filter: OpenCalls, test: Test): Promise<CountedCalls> {
  const calls = await callGroups(core, filter, test);
  const unnamed = calls.filter(({ inFlight, inDoubt, exactTool }) => (inFlight || inDoubt) && exactTool);
  return { calls, named: await firstCallsIn(core, unnamed, filter, MOST_NAMED) };
}

/** Who used a control that closes calls, and when. */
export interface Closing {
  by: string;
  at: number;
}

/** How many calls that control closed, of those that pass the test. */
export async function closedBy(
  core: Core,
  { by, at }: Closing,
  filter: Parameters<typeof closedCallGroups>[2],
  test: Test,
): Promise<number> {
  const groups = outlined(core, await closedCallGroups(core.store.db, at, filter));
  // An agent may have withdrawn a call in the same millisecond.
  const isTheirs = ({ state, because }: CallGroup) => state !== 'cancelled' || because?.startsWith(`${by} `);
  return countOf(groups.filter((group) => isTheirs(group) && test(group)));
}

import { type CallHead, isInDoubt } from '../../rules/calls/call.ts';
import { alertsBefore, openCalls, REPORTED } from '../../store/calls.ts';
import { cachedCall } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { type CallOutline, outlineOfCall } from './call.ts';

const MOST_OWN_ALERTS = 2;
/** An edit of the summary notifies nobody, so doubts that were left open long ago must not hide a new one. */
const COUNTED_FOR_MS = 3_600_000;

/** An agent's calls in doubt, oldest first. Whoever lists them asks `mayKnowOf`. */
export async function callsInDoubt(core: Core, agent: string): Promise<CallOutline[]> {
  const calls = await openCalls(core.store.db, { agents: [agent], states: REPORTED });
  return calls.filter(isInDoubt).map((call) => outlineOfCall(core.rulebook, call));
}

/** Whether the same readers have lately been told of so many doubts that this one goes in a summary. */
export const isCallCrowdedOut = async (core: Core, ref: string): Promise<boolean> =>
  isCrowdedOut(core, await cachedCall(core, ref));

/** The same for a task, by the first of its doubts. */
export const isTaskCrowdedOut = async (core: Core, ref: string): Promise<boolean> =>
  isCrowdedOut(core, (await openCalls(core.store.db, { tasks: [ref], states: REPORTED })).find(isInDoubt));

async function isCrowdedOut({ store }: Core, call: CallHead | undefined): Promise<boolean> {
  if (!call || !isInDoubt(call)) return false;
  const earlier = await alertsBefore(store.db, call, call.changedAt - COUNTED_FOR_MS, MOST_OWN_ALERTS);
  return earlier === MOST_OWN_ALERTS;
}

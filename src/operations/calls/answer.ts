import type { Call } from '../../rules/calls/call.ts';
import { type Finding, settle } from '../../rules/calls/result.ts';
import { eventOf, type Ruling } from '../../rules/calls/transition.ts';
import { type Ballot, share, vote } from '../../rules/calls/vote.ts';
import type { CallState } from '../../wire/calls.ts';
import type { Core } from '../core/core.ts';
import { found } from '../core/facts.ts';
import { record } from '../core/publish.ts';
import { recall, type Scene, stepOn } from '../core/step.ts';

/** What a person does to a call, which they know by its ref. They get its state back, and none of its text. */
async function act(core: Core, ref: string, rule: (call: Call, scene: Scene) => Ruling): Promise<CallState> {
  const call = await stepOn(core, found(await recall(core, ref), 'call'), rule);
  return call.state;
}

export const castVote = (core: Core, ref: string, ballot: Ballot) =>
  act(core, ref, (call, scene) => vote(call, scene, ballot));

export async function approversOfCall(core: Core, ref: string): Promise<string[]> {
  return (await recall(core, ref))?.progress.ask?.approvers ?? [];
}

export const shareCall = (core: Core, ref: string, person: string) =>
  act(core, ref, (call, scene) => share(call, scene, person));

export const settleCall = (core: Core, ref: string, finding: Finding) =>
  act(core, ref, (call, scene) => settle(call, scene, finding));

/** Puts on record that a person was shown these calls privately. */
export function noteReviewed(
  core: Core,
  person: string,
  calls: Pick<Call, 'ref' | 'agent' | 'task'>[],
  data?: { page: number; of: number },
) {
  return record(core, {
    events: calls.map((call) => eventOf(call, 'reviewed', person, core.store.now(), data)),
  });
}

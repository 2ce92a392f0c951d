import type { Call } from '../../rules/calls/call.ts';
import { answer, done } from '../../rules/calls/respond.ts';
import { type Finding, settle } from '../../rules/calls/result.ts';
import { type CallRuling, eventOf } from '../../rules/calls/transition.ts';
import { type Ballot, shareWithApprovers, vote } from '../../rules/calls/vote.ts';
import { BATCH } from '../../rules/cutoffs.ts';
import type { Facts } from '../../rules/facts.ts';
import { findCalls } from '../../store/calls.ts';
import { inChunks } from '../../store/sql.ts';
import type { CallState } from '../../wire/calls.ts';
import { found, type Problem } from '../../wire/problems.ts';
import type { AskArguments } from '../../wire/questions.ts';
import { commitChanges } from '../commit/commit.ts';
import { cachedCall } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { changeCall, changeCalls } from './change.ts';

/** What a person does to a call, which they know by its ref. They get its state back, and none of its text. */
async function act(
  core: Core,
  ref: string,
  rule: (call: Call, facts: Facts) => CallRuling,
): Promise<CallState> {
  const call = await changeCall(core, found(await cachedCall(core, ref), 'call'), rule);
  return call.state;
}

export const castVote = (core: Core, ref: string, ballot: Ballot) =>
  act(core, ref, (call, facts) => vote(call, facts, ballot));

/** Denies these calls of one agent, in few transactions. Gives the refusal for each that was not denied. */
export async function denyCalls(
  core: Core,
  agent: string,
  calls: Pick<Call, 'ref'>[],
  ballot: Omit<Ballot, 'vote'>,
): Promise<Problem[]> {
  const refusals: Problem[] = [];
  for (const batch of inChunks(calls, BATCH.calls)) {
    const rulings = await changeCalls(
      core,
      agent,
      (db) => findCalls(db, batch),
      (call, facts) => vote(call, facts, { ...ballot, vote: 'deny' }),
    );
    refusals.push(...rulings.flatMap(({ refusal }) => refusal ?? []));
  }
  return refusals;
}

/** `valuesFor` gives the values of the question's form. */
export const answerQuestion = (
  core: Core,
  ref: string,
  person: string,
  valuesFor: (question: AskArguments) => Record<string, unknown>,
) =>
  act(core, ref, (call, facts) => answer(call, facts, person, valuesFor(call.document.args as AskArguments)));

export const markDone = (core: Core, ref: string, person: string, what: string) =>
  act(core, ref, (call, facts) => done(call, facts, person, what));

export const shareCall = (core: Core, ref: string, person: string) =>
  act(core, ref, (call, facts) => shareWithApprovers(call, facts, person));

export const settleCall = (core: Core, ref: string, finding: Finding) =>
  act(core, ref, (call, facts) => settle(call, facts, finding));

/** Puts on record that a person was shown these calls privately. */
export function noteReviewed(
  core: Core,
  person: string,
  calls: Pick<Call, 'ref' | 'agent' | 'task'>[],
  data?: { page: number; of: number },
) {
  return commitChanges(core, {
    events: calls.map((call) => eventOf(call, 'reviewed', person, core.store.now(), data)),
  });
}

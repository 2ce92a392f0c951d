import { approversOfCall, castVote, settleCall, shareCall } from '../../operations/calls/answer.ts';
import type { Vote } from '../../rules/calls/call.ts';
import type { CallState } from '../../wire/calls.ts';
import { Problem } from '../../wire/problems.ts';
import { type ActionHandler, notice, type Visit } from '../feature.ts';
import { refuseIfGroupUnchecked } from '../groups.ts';
import { findingForm } from '../layout/finding-form.ts';
import { doneInList } from '../layout/lists.ts';
import { counted } from '../layout/words.ts';
import type { Reply } from '../platform.ts';
import { readableCall } from './review.ts';
import { titleOf } from './wording.ts';

/** Identity comes from the verified request alone, and is checked now. */
export async function voterOf(visit: Visit, ref: string): Promise<Pick<Vote, 'person' | 'platform'>> {
  const { core, person, sender } = visit;
  if (!sender) throw new Problem('forbidden', 'Only a person in Slack or Teams can answer a call.');
  refuseIfGroupUnchecked(visit, person, await approversOfCall(core, ref));
  return { person, platform: sender.platform };
}

const voteAs = async (visit: Visit, ref: string, vote: Vote['vote'], note?: string): Promise<CallState> =>
  castVote(visit.core, ref, { ...(await voterOf(visit, ref)), vote, note });

const DONE = { approve: 'approved', deny: 'denied' };

/** Says how many took the vote, and why the first of any others did not. */
export async function voteOnEach(
  visit: Visit,
  refs: string[],
  vote: Vote['vote'],
  note?: string,
): Promise<string> {
  const outcomes = await Promise.allSettled(refs.map((ref) => voteAs(visit, ref, vote, note)));
  const refusals = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason] : []));
  for (const refusal of refusals) if (!(refusal instanceof Problem)) throw refusal;
  const done = `You ${DONE[vote]} ${counted(refs.length - refusals.length, 'call')}.`;
  if (refusals.length === 0) return done;
  return `${done} ${counted(refusals.length, 'was', 'were')} not changed: ${refusals[0].message}`;
}

/** Ends a Review. One that was opened from a list leads back to it. */
export const answered = (visit: Visit, words: string, list: string | undefined, quiet?: boolean): Reply =>
  list ? doneInList(visit.privately(), 'Review', words, list) : { kind: 'notice', text: words, quiet };

const answer =
  (vote: Vote['vote']): ActionHandler =>
  async (visit, [ref = '', list], { note }) => {
    const state = await voteAs(visit, ref, vote, note);
    if (state === 'pending')
      return answered(visit, 'Your approval is counted. The call needs someone else’s too.', list);
    return answered(visit, vote === 'approve' ? 'Approved.' : 'Denied.', list, true);
  };

export const approve = answer('approve');
export const deny = answer('deny');

export const share: ActionHandler = async ({ core, person }, [ref = '']) => {
  await shareCall(core, ref, person);
  return notice('Shared. The approvers can now read this call privately.');
};

export const settleForm: ActionHandler = async (visit, [ref = ''], inputs) => {
  const call = await readableCall(visit, ref);
  if (!call.inDoubt) return notice('This call’s outcome is already known.');
  const question = `${titleOf(call)}. Look at the system that it was to change. Undoing it takes a new call.`;
  const answers = { yes: 'It happened', no: 'It did not happen' };
  const submit = visit.privately().button('Record', ['settle', ref]);
  return {
    kind: 'dialog',
    view: findingForm({ title: 'Record outcome', question, answers, submit, inputs }),
  };
};

export const settle: ActionHandler = async (visit, [ref = ''], inputs) => {
  const { finding, evidence } = inputs;
  if (!finding || !evidence) return settleForm(visit, [ref], inputs);
  await settleCall(visit.core, ref, { person: visit.person, happened: finding === 'yes', evidence });
  return notice('Recorded.');
};

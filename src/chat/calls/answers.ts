import { castVote, denyCalls, settleCall, shareCall } from '../../operations/calls/answer.ts';
import { enqueue } from '../../operations/outbox.ts';
import { type CallOutline, type CallSheet, callSheet } from '../../operations/sheets/call.ts';
import { holdAfterVote } from '../../operations/sheets/call-hold.ts';
import type { Vote } from '../../rules/calls/call.ts';
import { redraw } from '../../rules/jobs.ts';
import type { CallState } from '../../wire/calls.ts';
import { Problem } from '../../wire/problems.ts';
import { type ActionHandler, notice, type Visit } from '../feature.ts';
import { findingForm } from '../layout/finding-form.ts';
import { doneInList } from '../layout/lists.ts';
import { counted, listed, present, sentence } from '../layout/words.ts';
import type { Reply } from '../platform.ts';
import { readableCall } from './review.ts';
import { titleOf } from './wording.ts';

/** Identity comes from the verified request alone. */
export function voterOf({ person, sender }: Visit): Pick<Vote, 'person' | 'platform'> {
  if (!sender) throw new Problem('forbidden', 'Only a person in Slack or Teams can answer a call.');
  return { person, platform: sender.platform };
}

const voteAs = async (visit: Visit, ref: string, vote: Vote['vote'], note?: string): Promise<CallState> =>
  castVote(visit.core, ref, { vote, note, ...voterOf(visit) });

const DONE = { approve: 'approved', deny: 'denied' };

export async function voteOnEach(visit: Visit, refs: string[], vote: Vote['vote']): Promise<string> {
  const outcomes = await Promise.allSettled(refs.map((ref) => voteAs(visit, ref, vote)));
  const refusals = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason] : []));
  for (const refusal of refusals) if (!(refusal instanceof Problem)) throw refusal;
  const approved = refs.filter((_, index) => vote === 'approve' && outcomes[index]?.status === 'fulfilled');
  const holds = present(...(await Promise.all(approved.map((ref) => holdAfterVote(visit.core, ref)))));
  return summed(
    vote,
    refs.length,
    refusals,
    holds[0] && `${holds.length} cannot run yet. ${sentence(holds[0])}`,
  );
}

/** Denies in batches, since a transaction for each of a thousand calls would take many seconds. */
export async function denyEach(visit: Visit, calls: CallOutline[], note?: string): Promise<string> {
  const refusals: Problem[] = [];
  for (const agent of new Set(calls.map((call) => call.agent))) {
    const own = calls.filter((call) => call.agent === agent);
    refusals.push(...(await denyCalls(visit.core, agent, own, { ...voterOf(visit), note })));
  }
  return summed('deny', calls.length, refusals);
}

/** Says how many took the vote, and why the first of any others did not. */
const summed = (vote: Vote['vote'], count: number, refusals: Problem[], remark?: string): string =>
  present(
    `You ${DONE[vote]} ${counted(count - refusals.length, 'call')}.`,
    remark,
    refusals[0] && `${counted(refusals.length, 'was', 'were')} not changed: ${refusals[0].message}`,
  ).join(' ');

/** Ends a Review. One that was opened from a list leads back to it. */
export const answered = (visit: Visit, words: string, list: string | undefined, quiet?: boolean): Reply =>
  list ? doneInList(visit.privately(), 'Review', words, list) : { kind: 'notice', text: words, quiet };

/** What to add to the answer to an approval, if a hold keeps the call from running. */
export async function whyItWaits({ core }: Visit, ref: string): Promise<string> {
  const hold = await holdAfterVote(core, ref);
  return hold ? ` It cannot run yet. ${sentence(hold)}` : '';
}

/** The card still had its buttons, so its edit may be waiting under a rate limit. A press lets it go first. */
async function redrawIfOver({ core }: Visit, ref: string): Promise<void> {
  const call = await callSheet(core, ref);
  if (call && call.state !== 'pending') await enqueue(core, [redraw('call', ref, call.agent)]);
}

/** The call, for someone who is about to fill in a form for it. The rule checks again when that is sent. */
export async function waitingCall(visit: Visit, ref: string, toDecline = false): Promise<CallSheet> {
  const call = await readableCall(visit, ref);
  if (call.state !== 'pending') {
    await redrawIfOver(visit, ref);
    throw new Problem(
      call.state,
      `This no longer waits for anyone.${call.because ? ` ${sentence(call.because)}` : ''}`,
    );
  }
  const declinesOwn = toDecline && call.home.label.level === 'private';
  if (!call.eligible.includes(visit.person) && !declinesOwn)
    throw new Problem('forbidden', `This is not yours to answer. Ask ${listed(call.ask?.approvers ?? [])}.`);
  return call;
}

const answer =
  (vote: Vote['vote'], denied = 'Denied.'): ActionHandler =>
  async (visit, [ref = '', list], { note }) => {
    const state = await voteAs(visit, ref, vote, note).catch(async (error) => {
      if (error instanceof Problem) await redrawIfOver(visit, ref);
      throw error;
    });
    if (vote === 'deny') return answered(visit, denied, list, true);
    const held = await whyItWaits(visit, ref);
    if (state === 'pending')
      return answered(visit, `Your approval is counted. The call needs someone else’s too.${held}`, list);
    return answered(visit, `Approved.${held}`, list, held === '');
  };

export const approve = answer('approve');
export const deny = answer('deny');
/** The same vote, on a question or a hand-off. */
export const decline = answer('deny', 'Turned down.');

export const share: ActionHandler = async ({ core, person }, [ref = '']) => {
  await shareCall(core, ref, person);
  return notice('Shared. The approvers can now read this call privately.');
};

export const settleForm: ActionHandler = async (visit, [ref = '', list = ''], inputs) => {
  const call = await readableCall(visit, ref);
  if (!call.inDoubt) return answered(visit, 'This call’s outcome is already known.', list);
  const context = visit.privately();
  const question = `${titleOf(context, call)}. Look at the system that it was to change. Undoing it takes a new call.`;
  const answers = { yes: 'It happened', no: 'It did not happen' };
  const submit = context.button('Record', ['settle', ref, list]);
  return {
    kind: 'dialog',
    view: findingForm({ title: 'Record outcome', question, answers, submit, inputs }),
  };
};

export const settle: ActionHandler = async (visit, [ref = '', list = ''], inputs) => {
  const { finding, evidence } = inputs;
  if (!finding || !evidence) return settleForm(visit, [ref, list], inputs);
  await settleCall(visit.core, ref, { person: visit.person, happened: finding === 'yes', evidence });
  return answered(visit, 'Recorded.', list);
};

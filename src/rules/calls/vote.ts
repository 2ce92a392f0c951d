import { APPROVERS } from '../../audience/label.ts';
import { Problem } from '../../wire/problems.ts';
import { merge, SIGNOFF } from '../changes.ts';
import type { Facts } from '../facts.ts';
import { spendingsOf } from './allowances.ts';
import { chargeAgain } from './budget.ts';
import { type Ask, type Call, type CallKind, kindOf, type Vote } from './call.ts';
import { close, refusalOf } from './close.ts';
import { isOverdue, lapse } from './lapse.ts';
import { rejudge } from './recheck.ts';
import { approvals, eligible, isExcluded } from './tally.ts';
import { type CallRuling, type Move, move, refuseOnRecord, withChanges } from './transition.ts';

const MOST_NAMED = 5;

type Attempt = Vote['vote'] | 'edit' | 'answer' | 'done';

/** What a person can do to each kind of call. Only an approval can lead to running. */
const ATTEMPTS: Record<CallKind, Attempt[]> = {
  approval: ['approve', 'deny', 'edit'],
  handoff: ['done', 'deny'],
  question: ['answer', 'deny'],
};

export interface Ballot extends Omit<Vote, 'at'> {
  note?: string | undefined;
}

/** The first decision stands. Any eligible Deny before quorum is final. */
export function vote(call: Call, facts: Facts, ballot: Ballot): CallRuling {
  const { agentState, now } = facts;
  const { person, platform, note } = ballot;
  const { progress } = call;
  const refuse = (problem: Problem) => refuseOnRecord(call, person, now, ballot.vote, problem);

  const askOrRefusal = answerable(call, facts, person, ballot.vote);
  if ('changes' in askOrRefusal) return askOrRefusal;
  const ask = askOrRefusal;
  // While Slack cannot confirm user groups, votes count by the last known members, and the claim waits.
  const { lastKnown } = agentState.rulebook;
  const others = progress.votes.filter((cast) => cast.person !== person || cast.vote !== ballot.vote);
  // A new config that lowers the quorum allows no call by itself, so a repeated Approve may.
  const isRepeat = others.length < progress.votes.length;
  if (isRepeat && approvals(lastKnown, ask, progress.votes) < ask.quorum) {
    return refuse(
      new Problem('pending', 'Your approval is already counted. The call needs someone else’s too.'),
    );
  }

  const votes = [...others, { person, vote: ballot.vote, platform, at: now }];
  const notes = note
    ? [...(progress.notes ?? []), { person, decision: ballot.vote, text: note }]
    : progress.notes;
  const cast = { actor: person, event: 'voted', data: { platform }, progress: { ask, votes, notes } };
  const notAfter = call.terms.expiresAt;
  if (ballot.vote === 'approve') {
    if (approvals(lastKnown, ask, votes) < ask.quorum) return { notAfter, ...move(call, facts, cast) };
    return { notAfter, ...allow(call, facts, cast) };
  }
  const denial = {
    agent: call.agent,
    fingerprint: call.terms.fingerprint,
    note: note || null,
    privateTo: progress.label.level === 'private' ? call.task : null,
    until: now + agentState.rulebook.config.denials_last,
  };
  return { ...withChanges(move(call, facts, { ...cast, to: 'denied' }), { denials: [denial] }), notAfter };
}

/** The approval that decides. It takes from the tool's budget, or is in vain if others have used that up meanwhile. */
function allow(call: Call, facts: Facts, cast: Move): CallRuling {
  const { cost, refusal: because } = chargeAgain(call, facts);
  if (because) {
    const denied = move(call, facts, { actor: SIGNOFF, to: 'denied', progress: { because } });
    const refused = refuseOnRecord(denied.call, cast.actor, facts.now, 'approve', refusalOf(denied.call));
    return { ...refused, changes: merge([denied.changes, refused.changes]) };
  }
  if (!cost) return move(call, facts, { to: 'allowed', ...cast });
  const allowed = move(call, facts, {
    ...cast,
    to: 'allowed',
    progress: { ...cast.progress, charged: true },
  });
  return withChanges(allowed, { spent: spendingsOf(call, cost) });
}

/** Who is asked under the current config, if this person may answer now. Otherwise the ruling that refuses them. */
export function answerable(call: Call, facts: Facts, person: string, attempt: Attempt): Ask | CallRuling {
  const { label } = call.progress;
  const refuse = (problem: Problem) => refuseOnRecord(call, person, facts.now, attempt, problem);
  const today = call.state === 'pending' ? rejudge(call, facts) : {};
  const ask = today.ask ?? call.progress.ask;

  const isOwn = label.level === 'private' && label.person === person;
  if (!ask || (label.level === 'private' && !isOwn))
    return refuse(new Problem('not_found', 'There is no such call.'));
  // Someone whose private call it is may always turn it down.
  if (!eligible(facts.agentState.rulebook, ask).includes(person) && !(isOwn && attempt === 'deny')) {
    const asked = facts.agentState.rulebook.directory
      .expand(ask.approvers)
      .filter((name) => name !== ask.excluded);
    const why =
      person === ask.excluded
        ? 'You asked for this work, so someone else must answer.'
        : isExcluded(facts.agentState.rulebook, ask, person)
          ? 'Signoff cannot tell you from the person who asked for this work, who is on the other platform. An admin can name you both under people.'
          : `You are not an approver of this call. Ask ${asked.slice(0, MOST_NAMED).join(' or ')}.`;
    return refuse(new Problem('forbidden', why));
  }

  if (call.state !== 'pending') return refuse(alreadyAnswered(call));
  if (!ATTEMPTS[kindOf(call)].includes(attempt))
    return refuse(new Problem('conflict', 'That is no answer to this call. Use the buttons on its card.'));
  const lapsed = isOverdue(call, facts.now) && lapse(call, facts);
  const ended = lapsed || (today.void && close(call, facts, SIGNOFF, today.void));
  return ended ? { ...ended, refusal: refusalOf(ended.call) } : ask;
}

function alreadyAnswered(call: Call): Problem {
  const last = call.progress.votes.at(-1);
  if (kindOf(call) !== 'approval' && call.progress.result)
    return new Problem(call.state, `${call.progress.because} first, and that stands.`);
  const wasOverruled = call.state === 'denied' && last?.vote === 'approve';
  if (!last || wasOverruled || ['expired', 'cancelled', 'superseded'].includes(call.state))
    return refusalOf(call);
  const verb = last.vote === 'approve' ? 'approved' : 'denied';
  return new Problem(call.state, `${last.person} already ${verb} this call, and the first decision stands.`);
}

/** Lets the approvers read a private call. Only the person whose call it is may do that. */
export function shareWithApprovers(call: Call, facts: Facts, person: string): CallRuling {
  const { label } = call.progress;
  if (label.level !== 'private' || label.person !== person)
    throw new Problem('not_found', 'You have no such private call.');
  return move(call, facts, { actor: person, event: 'shared', progress: { label: APPROVERS } });
}

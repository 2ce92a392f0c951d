import { shareOf } from '../../config/schema/share.ts';
import { digestOf } from '../../policy/digest.ts';
import type { SubmitRequest } from '../../wire/calls.ts';
import { LIMITS } from '../../wire/primitives.ts';
import { Problem } from '../../wire/problems.ts';
import { isLarge } from '../../wire/size.ts';
import type { Facts } from '../facts.ts';
import { refuseIfHeld } from '../holds.ts';
import { pastShare } from '../shares.ts';
import { refuseIfStopped, requireLease } from '../tasks/lease.ts';
import { isSameSession } from '../tasks/session.ts';
import { isActive, type Task } from '../tasks/task.ts';
import { type Call, isInFlight, isOpen, isUnclaimed } from './call.ts';
import { claim, claimed, refuseIfRunBySignoff } from './claim.ts';
import { fingerprintOf, type Verdict } from './judge.ts';
import { newCall, type Submission, spentBy } from './new-call.ts';
import { digestOfRemarks, withoutText } from './omit.ts';
import { decisionOf } from './record.ts';
import { begin, type CallRuling, move, unchanged } from './transition.ts';
import { presumesNoTwin } from './twins.ts';

const COUNTED_EXACTLY_FROM = 0.8 * LIMITS.pendingCalls;

/** Judges a new call, and claims it too if it is allowed and has a `claim_id`. A hold refuses it, and nothing is stored. */
export function submit(facts: Facts, submission: Submission): CallRuling {
  const { agentState, task, now } = facts;
  const { request } = submission;
  const tool = agentState.rulebook.tools.find(request.tool);
  refuseIfStopped(task);
  refuseIfHeld(agentState.holds, { agent: agentState.agent, task, credential: tool?.credential });
  const notAfter = task && leaseEndFor(task, request, now);

  const { call: whole, verdict } = newCall(facts, submission);
  const call = whole.state === 'denied' && isLarge(whole.document) ? withoutText(whole, request) : whole;
  refuseIfTooMany(call, facts);
  if (request.claim_id !== undefined && call.state === 'allowed') {
    refuseIfRunBySignoff(call);
    call.state = 'running';
    Object.assign(call.progress, claimed(call, facts, request.claim_id));
  }
  const { changes } = begin(call, facts, agentState.agent);
  changes.spent = spentBy(call, verdict);
  changes.counted = countsBehind(call, facts, verdict);
  return { call, notAfter, noTwin: call.state !== 'denied' && presumesNoTwin(call, facts), changes };
}

/** A coding session has no lease, so a call in one must name the session instead. */
const leaseEndFor = (task: Task, { session, lease }: SubmitRequest, now: number): number | undefined =>
  session && task.origin === 'session' ? undefined : requireLease(task, lease, now);

function refuseIfTooMany(call: Call, { agentState, pending, open }: Facts): void {
  if (call.state === 'pending' && pending >= LIMITS.pendingCalls) {
    throw new Problem(
      'too_many_pending',
      `${LIMITS.pendingCalls} calls of this agent already wait for a person.`,
    );
  }
  const share = shareOf(agentState.rulebook.agent(call.agent), 'open_calls');
  if (isOpen(call) && open >= share) throw pastShare(call.agent, 'open_calls', share);
}

/** The counts that could change the verdict if the cache has them too low: limits, the budget, and pending calls near their cap. */
function countsBehind({ state }: Call, { pending }: Facts, { passed, charge }: Verdict): string[] {
  const limits = passed.flatMap(({ rule, why }) => (rule.limit && why === 'must_ask' ? rule.key : []));
  if (state === 'pending' && charge) limits.push(charge.key);
  return state === 'pending' && pending >= COUNTED_EXACTLY_FROM ? [...limits, 'pending'] : limits;
}

/** The same call again: its record, a takeover by the task's new worker, or a claim. */
export function resubmit(stored: Call, facts: Facts, request: SubmitRequest): CallRuling {
  if (!isSameCall(stored, request))
    throw new Problem('call_id_reused', 'Another call already has this call_id.');
  const { task, now } = facts;
  const notAfter = task && isActive(task) ? leaseEndFor(task, request, now) : undefined;
  const takenOver = notAfter !== undefined && isUnclaimed(stored) && stored.progress.lease !== request.lease;
  const progress = takenOver ? { ...stored.progress, lease: request.lease } : stored.progress;

  // A refusal in place of the result would tell the agent that nothing had happened.
  const ranBySignoff = stored.terms.runBy !== 'agent' && !isUnclaimed(stored) && !isInFlight(stored);
  if (request.claim_id !== undefined && decisionOf(stored).decision === 'allow' && !ranBySignoff) {
    refuseIfRunBySignoff(stored);
    return claim({ ...stored, progress }, facts, request.claim_id);
  }
  if (!takenOver) return unchanged(stored);
  return { ...move(stored, facts, { actor: stored.agent, event: 'taken_over', progress }), notAfter };
}

function isSameCall({ agent, document, terms }: Call, request: SubmitRequest): boolean {
  const isInPlace = request.session
    ? isSameSession(document.task_id, request.task_id)
    : document.task_id === request.task_id;
  if (!isInPlace || terms.fingerprint !== fingerprintOf(agent, request)) return false;
  if (terms.omitted !== undefined) return terms.omitted === digestOfRemarks(request);
  return (
    document.summary === request.summary &&
    (terms.dryRun === true || digestOf(document.plan) === digestOf(request.plan))
  );
}

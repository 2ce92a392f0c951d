import { LIMITS } from '../../wire/primitives.ts';
import { Problem } from '../../wire/problems.ts';
import { SIGNOFF } from '../changes.ts';
import type { Facts } from '../facts.ts';
import { refuseIfHeld } from '../holds.ts';
import { refuseIfStopped, requireLease } from '../tasks/lease.ts';
import { spendingsOf } from './allowances.ts';
import { chargeAgain } from './budget.ts';
import { type Call, callRef, type Progress } from './call.ts';
import { close, refusalOf } from './close.ts';
import { isOverdue, lapse } from './lapse.ts';
import { rejudge } from './recheck.ts';
import { supersede } from './supersede.ts';
import { type CallRuling, move, unchanged, withChanges } from './transition.ts';
import { presumesNoTwin } from './twins.ts';

/** Checks permission again and uses the approval up. Only this permits running. */
export function claim(call: Call, facts: Facts, claimId: string): CallRuling {
  const { agentState, task, now } = facts;
  const { state, terms, progress } = call;
  if (isOverdue(call, now)) return refusing(lapse(call, facts));
  if (state === 'running' && progress.claim?.id !== claimId) {
    throw new Problem('claimed', 'Another attempt has claimed this call.');
  }
  if (state !== 'allowed' && state !== 'running') throw refusalOf(call);

  if (progress.stopped)
    throw new Problem('cancelled', 'The work was cancelled. Report what has happened so far.');
  // A task that has finished still waits for the calls that it has in flight.
  if (state === 'allowed') refuseIfStopped(task);
  refuseIfHeld(agentState.holds, { agent: call.agent, task, credential: terms.tool?.credential });
  const isLeased = task && task.origin !== 'session' && terms.runBy === 'agent';
  const leaseEnd = isLeased ? requireLease(task, progress.lease, now) : undefined;
  if (state === 'running') return unchanged(call);

  const today = rejudge(call, facts);
  if (today.overtaken && facts.pending < LIMITS.pendingCalls)
    return replaceOvertaken(call, facts, today.overtaken);
  if (today.void) return refusing(close(call, facts, SIGNOFF, today.void));
  if (today.waits) throw today.waits;
  const { cost, refusal } = chargeAgain(call, facts);
  if (refusal) return refusing(close(call, facts, SIGNOFF, refusal));
  const actor = terms.runBy === 'agent' ? call.agent : SIGNOFF;
  const next = claimed(call, facts, claimId);
  if (cost) next.charged = true;
  const ruling = move(call, facts, { actor, to: 'running', progress: next });
  // Limits and budgets bound what runs, so the call's period begins again now.
  const spent = spendingsOf(call, today.cost, cost);
  return {
    notAfter: Math.min(terms.expiresAt, leaseEnd ?? terms.expiresAt),
    noTwin: !progress.ask && presumesNoTwin(call, facts),
    ...(spent ? withChanges(ruling, { spent }) : ruling),
  };
}

/** Refuses the claim, and puts the same call in this one's place for the rules or a person to decide. */
function replaceOvertaken(call: Call, facts: Facts, why: string): CallRuling {
  const callId = `signoff-${call.ref}`;
  const ref = callRef(facts.agentState.namingKey, call.agent, callId);
  const refusal = new Problem(
    'superseded',
    `${why}. Go on with the call ${callId}, which has taken its place.`,
  );
  return { ...supersede(call, facts, { ref, callId, by: SIGNOFF, why }), refusal };
}

export function claimed(
  { document, terms }: Call,
  { agentState, now }: Facts,
  id: string,
): Partial<Progress> {
  const tool = agentState.rulebook.tools.find(document.tool);
  const checking = terms.runBy !== 'agent' && tool?.verify ? true : undefined;
  return { claim: { id, endsAt: now + (tool?.timeout ?? 0) }, checking };
}

export function refuseIfRunBySignoff({ terms }: Call): void {
  if (terms.runBy === 'agent') return;
  throw new Problem(
    'run_by_signoff',
    'Signoff runs this tool itself. Send no claim_id, and wait for the result.',
  );
}

const refusing = (ruling: CallRuling): CallRuling => ({ ...ruling, refusal: refusalOf(ruling.call) });

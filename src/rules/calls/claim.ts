import { Problem } from '../../wire/problems.ts';
import { SIGNOFF } from '../changes.ts';
import type { Facts } from '../facts.ts';
import { refuseIfHeld } from '../holds.ts';
import { refuseIfStopped, requireLease } from '../tasks/lease.ts';
import type { Call, Progress } from './call.ts';
import { close, refusalOf } from './close.ts';
import { isOverdue, lapse } from './lapse.ts';
import { rejudge } from './recheck.ts';
import { type CallRuling, move, unchanged } from './transition.ts';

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
  const leaseEnd = task && terms.runBy === 'agent' ? requireLease(task, progress.lease, now) : undefined;
  if (state === 'running') return unchanged(call);

  const today = rejudge(call, facts);
  if (today.void) return refusing(close(call, facts, SIGNOFF, today.void));
  if (today.waits) throw today.waits;
  const actor = terms.runBy === 'agent' ? call.agent : SIGNOFF;
  return {
    ...move(call, facts, { actor, to: 'running', progress: claimed(call, facts, claimId) }),
    notAfter: Math.min(terms.expiresAt, leaseEnd ?? terms.expiresAt),
  };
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

import type { Tool } from '../../config/catalog.ts';
import { Problem } from '../../wire/problems.ts';
import { SIGNOFF } from '../changes.ts';
import type { Facts } from '../facts.ts';
import { type Call, isWrite } from './call.ts';
import { claim } from './claim.ts';
import { refusalOf } from './close.ts';
import { rejudge } from './recheck.ts';
import { type CallRuling, move } from './transition.ts';

/** How long Signoff waits before each further try. */
const RETRY_PAUSES_MS = [250, 1_000];

/** Undefined when the call may not be sent again: it could take effect twice, or its tries are spent. */
export const pauseBeforeRetry = (call: Call, tool: Tool): number | undefined =>
  isWrite(call) && !tool.idempotent ? undefined : RETRY_PAUSES_MS[call.progress.retries ?? 0];

/** Every check of the claim once more, for a call that Signoff has claimed and is about to send. */
export function confirmClaim(call: Call, facts: Facts): CallRuling {
  const held = call.progress.claim;
  if (call.state !== 'running' || !held) throw refusalOf(call);
  const ruling = claim(call, facts, held.id);
  const today = ruling.refusal ? {} : rejudge(call, facts);
  if (today.void) throw new Problem('cancelled', `${today.void}.`);
  if (today.waits) throw today.waits;
  return ruling;
}

/** Counts a further try before it is made, so that crashes cannot add to the tries, and gives it its time. */
export function retry(call: Call, facts: Facts, withinMs: number): CallRuling {
  const { claim: held, retries = 0 } = call.progress;
  if (call.state !== 'running' || !held) throw refusalOf(call);
  return move(call, facts, {
    actor: SIGNOFF,
    event: 'retried',
    progress: { retries: retries + 1, claim: { ...held, endsAt: facts.now + withinMs } },
  });
}

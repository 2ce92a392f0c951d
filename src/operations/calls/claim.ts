import type { Call } from '../../rules/calls/call.ts';
import { claim, refuseIfRunBySignoff } from '../../rules/calls/claim.ts';
import { refusalOf } from '../../rules/calls/close.ts';
import { admit, type Caller } from '../../rules/facts.ts';
import { Problem } from '../../wire/problems.ts';
import { cachedAgent } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import type { Wait } from '../core/signals.ts';
import { changeCall } from './change.ts';
import { awaitCall, POLL_SECONDS } from './read.ts';

export async function claimCall(
  core: Core,
  caller: Caller,
  callId: string,
  claimId: string,
  wait?: Wait,
): Promise<Call> {
  const ref = core.refOf(caller.agent, callId);
  const seen = wait && (await awaitCall(core, ref, wait));
  // An approval is not used up for someone who is no longer there to run the call.
  if (wait?.signal?.aborted) throw new Problem('pending', 'The request was given up.');
  // `wakeAnswered` polled it during so long a wait, so the cache is trusted and a timeout costs no read.
  if (wait && seen?.state === 'pending' && wait.ms >= 2 * POLL_SECONDS * 1_000) {
    admit((await cachedAgent(core, caller.agent)).agentState, caller);
    throw refusalOf(seen);
  }
  return changeCall(core, { agent: caller.agent, ref }, (call, facts) => {
    admit(facts.agentState, caller);
    refuseIfRunBySignoff(call);
    return claim(call, facts, claimId);
  });
}

import type { Call } from '../../rules/calls/call.ts';
import { refuseIfRunBySignoff } from '../../rules/calls/claim.ts';
import { report } from '../../rules/calls/result.ts';
import { type Caller, settingsOf } from '../../rules/facts.ts';
import type { ResultRequest } from '../../wire/calls.ts';
import type { Core } from '../core/core.ts';
import { scrubbed } from '../secrets.ts';
import { changeCall } from './change.ts';

export function reportResult(
  core: Core,
  caller: Caller,
  callId: string,
  request: ResultRequest,
): Promise<Call> {
  const { claim_id, outcome, evidence } = request;
  const result = { claim_id, outcome, evidence: scrubbed(core, evidence) };
  return changeCall(core, { agent: caller.agent, ref: core.refOf(caller.agent, callId) }, (call, facts) => {
    // Checks the key. Unlike `admit`, it lets a revoked agent say what happened.
    settingsOf(facts.agentState, caller);
    refuseIfRunBySignoff(call);
    return report(call, facts, result);
  });
}

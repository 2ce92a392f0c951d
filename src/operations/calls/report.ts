import type { Call } from '../../rules/calls/call.ts';
import { refuseIfRunBySignoff } from '../../rules/calls/claim.ts';
import { report } from '../../rules/calls/result.ts';
import { type Caller, settingsOf } from '../../rules/standing.ts';
import type { ResultRequest } from '../../wire/calls.ts';
import type { Core } from '../core/core.ts';
import { scrubbed } from '../core/facts.ts';
import { stepOn } from '../core/step.ts';

export function reportResult(
  core: Core,
  caller: Caller,
  callId: string,
  request: ResultRequest,
): Promise<Call> {
  const { claim_id, outcome, evidence } = request;
  const result = { claim_id, outcome, evidence: scrubbed(core, evidence) };
  return stepOn(core, { agent: caller.agent, ref: core.refOf(caller.agent, callId) }, (call, scene) => {
    settingsOf(scene.standing, caller);
    refuseIfRunBySignoff(call);
    return report(call, scene, result);
  });
}

import type { Call } from '../../rules/calls/call.ts';
import { resubmit, type Submission, submit } from '../../rules/calls/submit.ts';
import { admit, type Caller } from '../../rules/standing.ts';
import type { SubmitRequest } from '../../wire/calls.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';
import { refuseSecrets } from '../core/facts.ts';
import { step } from '../core/step.ts';

export interface Submitted {
  call: Call;
  /** False when the same call was already there. */
  created: boolean;
}

export async function submitCall(
  core: Core,
  caller: Caller,
  request: SubmitRequest,
  extras?: Pick<Submission, 'plan' | 'gateway'>,
): Promise<Submitted> {
  const { agent } = caller;
  if (request.dot_id !== undefined && request.dot_id !== agent) {
    throw new Problem('forbidden', `dot_id must be ${agent}, whose key this is.`);
  }
  refuseSecrets(core, request);
  const ref = core.refOf(agent, request.call_id);
  let created = false;
  const call = await step(core, { agent, ref, submitted: request }, (scene) => {
    admit(scene.standing, caller);
    created = !scene.call;
    if (scene.call) return resubmit(scene.call, scene, request);
    return submit(scene, { ref, request, pending: scene.pending, usage: scene.usage, ...extras });
  });
  return { call, created };
}

import { entryName } from '../../config/agent-names.ts';
import type { Call } from '../../rules/calls/call.ts';
import type { Submission } from '../../rules/calls/new-call.ts';
import { resubmit, submit } from '../../rules/calls/submit.ts';
import { admit, type Caller } from '../../rules/facts.ts';
import type { SubmitRequest } from '../../wire/calls.ts';
import { Problem } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import { factsAbout } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { refuseSecrets } from '../secrets.ts';
import { inSession } from '../tasks/session.ts';

export interface Submitted {
  call: Call;
  /** False when the same call was already there. */
  created: boolean;
}

type Extras = Pick<Submission, 'plan' | 'gateway'>;

export const namesAnotherAgent = ({ dot_id }: SubmitRequest, { agent }: Caller): boolean =>
  dot_id !== undefined && dot_id !== entryName(agent);

export async function submitCall(
  core: Core,
  caller: Caller,
  request: SubmitRequest,
  extras?: Extras,
): Promise<Submitted> {
  const { agent } = caller;
  if (namesAnotherAgent(request, caller)) {
    throw new Problem('forbidden', `dot_id must be ${entryName(agent)}, whose key this is.`);
  }
  refuseSecrets(core, request);
  const { session } = request;
  if (!session) return commitSubmission(core, caller, request, extras);
  return inSession(core, caller, session, (task_id) =>
    commitSubmission(core, caller, { ...request, task_id }, extras),
  );
}

async function commitSubmission(
  core: Core,
  caller: Caller,
  request: SubmitRequest,
  extras?: Extras,
): Promise<Submitted> {
  const { agent } = caller;
  const ref = core.refOf(agent, request.call_id);
  let created = false;
  const subject = { agent, ref, submitted: request, taskId: request.task_id };
  const { call } = await commit(core, factsAbout(subject), (facts) => {
    admit(facts.agentState, caller);
    created = !facts.call;
    return facts.call ? resubmit(facts.call, facts, request) : submit(facts, { ref, request, ...extras });
  });

  return { call, created };
}

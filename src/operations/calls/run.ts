import { randomUUID } from 'node:crypto';
import { setTimeout as after } from 'node:timers/promises';
import { type Call, isUnclaimed, kindOf } from '../../rules/calls/call.ts';
import { claim } from '../../rules/calls/claim.ts';
import { newCall } from '../../rules/calls/new-call.ts';
import { check, type Reading, report } from '../../rules/calls/result.ts';
import { confirmClaim, retry } from '../../rules/calls/run.ts';
import { submit } from '../../rules/calls/submit.ts';
import { unchanged } from '../../rules/calls/transition.ts';
import { admit, type Caller } from '../../rules/facts.ts';
import { isUnavailable } from '../../store/database/index.ts';
import type { CallDocument, Outcome, SubmitRequest } from '../../wire/calls.ts';
import { found } from '../../wire/problems.ts';
import { readFacts } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { changeCall } from './change.ts';

const MOST_TRIES_TO_REPORT = 30;
const REPORT_AGAIN_MS = 1_000;

/** How one try at a call went. */
export interface Attempt {
  outcome: Outcome;
  evidence?: unknown;
  /** In Signoff's own words, which any audience may read. */
  because?: string | undefined;
  /** The provider no longer takes the credential. */
  loginExpired?: boolean | undefined;
}

/** The new call that a submission would give, if it could go on to run. Stores nothing, and throws what that would. */
export async function rehearseSubmit(
  core: Core,
  caller: Caller,
  request: SubmitRequest,
): Promise<Call | undefined> {
  const ref = core.refOf(caller.agent, request.call_id);
  const facts = await readFacts(core, {
    agent: caller.agent,
    ref,
    submitted: request,
    taskId: request.task_id,
  });
  admit(facts.agentState, caller);
  const call = facts.call ? undefined : submit(facts, { ref, request }).call;
  return call && isUnclaimed(call) && kindOf(call) === 'approval' ? call : undefined;
}

/** The same for a call with other arguments. */
export async function rehearseEdit(
  core: Core,
  call: Call,
  args: CallDocument['args'],
): Promise<Call | undefined> {
  const { agent, ref, document } = call;
  const facts = await readFacts(core, { agent, ref, edited: args });
  if (!isUnclaimed(found(facts.call, 'call'))) return undefined;
  const edited = newCall(facts, { ref, request: { ...document, args } }).call;

  return isUnclaimed(edited) ? edited : undefined;
}

/** Throws what a claim would, and uses nothing up. */
export const rehearseClaim = (core: Core, call: Call): Promise<Call> =>
  changeCall(core, call, (stored, facts) => {
    const ruling = claim(stored, facts, randomUUID());
    return ruling.refusal ? ruling : unchanged(stored);
  });

export function claimToRun(core: Core, call: Call): Promise<Call> {
  const claimId = randomUUID();
  return changeCall(core, call, (stored, facts) => claim(stored, facts, claimId));
}

export const confirmRun = (core: Core, call: Call): Promise<Call> => changeCall(core, call, confirmClaim);

export const retryRun = (core: Core, call: Call, withinMs: number): Promise<Call> =>
  changeCall(core, call, (stored, facts) => retry(stored, facts, withinMs));

/** The provider's answer exists nowhere else, so it is held on to through a short outage of the database. */
export async function reportRun(core: Core, call: Call, attempt: Attempt): Promise<Call> {
  const { outcome, evidence, because } = attempt;
  const result = { claim_id: call.progress.claim?.id ?? '', outcome, evidence };
  for (let tries = 1; ; tries++) {
    try {
      return await changeCall(core, call, (stored, facts) => ({
        ...report(stored, facts, result, because),
        refusal: undefined,
      }));
    } catch (error) {
      if (!isUnavailable(error) || tries === MOST_TRIES_TO_REPORT) throw error;
      await after(REPORT_AGAIN_MS);
    }
  }
}

export const recordReading = (core: Core, call: Call, reading: Reading): Promise<Call> =>
  changeCall(core, call, (stored, facts) => check(stored, facts, reading));

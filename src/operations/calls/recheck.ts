import { type CallHead, isUnclaimed } from '../../rules/calls/call.ts';
import { recheck } from '../../rules/calls/recheck.ts';
import { redrawsOfCall, withChanges } from '../../rules/calls/transition.ts';
import { BATCH } from '../../rules/cutoffs.ts';
import type { Job } from '../../rules/jobs.ts';
import { allCallsOf, isTouched, type Touched } from '../../rules/reload.ts';
import { pagesOfCalls } from '../../store/call-groups.ts';
import { findCalls, UNCLAIMED } from '../../store/calls.ts';
import type { Core } from '../core/core.ts';
import { changeCalls } from './change.ts';

/**
 * The `recheck` job. Of the calls that were touched, it voids those that the active config no longer stands behind
 * and redraws the rest. With no payload, that is all of its agent's.
 */
export async function recheckCalls(core: Core, job: Job): Promise<void> {
  const { db } = core.store;
  const touched = (job.payload ?? allCallsOf(job.agent)) as Touched;
  await core.pulse();
  const isWanted = (call: CallHead) => isTouched(core.rulebook, touched, call);
  for await (const { agent, calls } of pagesOfCalls(db, { states: UNCLAIMED }, isWanted, BATCH.calls)) {
    await changeCalls(
      core,
      agent,
      (tx) => findCalls(tx, calls),
      (call, facts) =>
        withChanges(recheck(call, facts), { jobs: isUnclaimed(call) ? redrawsOfCall(call) : [] }),
    );
  }
}

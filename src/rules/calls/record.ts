import type { CallRecord, CallState, DecisionDocument } from '../../wire/calls.ts';
import { isoTime } from '../../wire/primitives.ts';
import { type Call, stateForAgent } from './call.ts';

const DECISIONS: Record<CallState, DecisionDocument['decision']> = {
  pending: 'ask',
  denied: 'deny',
  expired: 'deny',
  cancelled: 'deny',
  superseded: 'deny',
  handed_off: 'deny',
  allowed: 'allow',
  running: 'allow',
  completed: 'allow',
  verified: 'allow',
  failed: 'allow',
  unknown: 'allow',
};

/** Only `decision` comes from anything that can change. */
export const decisionOf = ({ document, state, terms }: Call): DecisionDocument => ({
  call_id: document.call_id,
  decision: DECISIONS[stateForAgent({ state, terms })],
  reason: terms.reason,
  allowed_tools: terms.allowedTools,
  expires_at: terms.snapshot.expires_at,
});

/** What the model is told. An approver's words must not pass for the reason of a later denial. */
export function noteOf({ state, progress: { notes } }: Call): string | undefined {
  const told = state === 'denied' ? notes?.filter(({ decision }) => decision === 'deny') : notes;
  return told?.map(({ text }) => text).join('\n') || undefined;
}

/** The call as its agent sees it. */
export function recordOf(call: Call): CallRecord {
  const { ref, document, terms, progress } = call;
  const state = stateForAgent(call);
  return {
    ref,
    call: document,
    omitted: terms.omitted === undefined ? undefined : true,
    decision: decisionOf(call),
    state,
    state_reason: progress.because,
    waiting: state === call.state ? undefined : true,
    run_by: terms.runBy === 'agent' ? 'agent' : 'signoff',
    digest: terms.digest,
    idempotency_key: ref,
    snapshot: terms.snapshot,
    votes: progress.votes.map(({ person, vote, at }) => ({ person, vote, at: isoTime(at) })),
    errors: terms.errors,
    note: noteOf(call),
    notes: progress.notes,
    superseded_by: progress.supersededBy,
    undelivered: progress.undelivered,
    result: progress.result,
  };
}

import { narrowest } from '../../audience/label.ts';
import { entryName } from '../../config/agent-names.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { digestOf } from '../../policy/digest.ts';
import type { CallState, ResultRequest } from '../../wire/calls.ts';
import { Problem } from '../../wire/problems.ts';
import { SIGNOFF } from '../changes.ts';
import { type Facts, writingLabel } from '../facts.ts';
import { insidersOf } from '../rights.ts';
import { TOOL_ERROR } from './budget.ts';
import { type Call, type CallHead, isInDoubt, isWrite } from './call.ts';
import { refusalOf } from './close.ts';
import { type CallRuling, move, refuseOnRecord, unchanged } from './transition.ts';

/** Accepts a result even during a pause or a cancel. The first definite one stands. `because` is in Signoff's own words. */
export function report(call: Call, facts: Facts, request: ResultRequest, because?: string): CallRuling {
  const { claim_id, outcome, evidence } = request;
  const { state, terms, progress } = call;
  const actor = terms.runBy === 'agent' ? call.agent : SIGNOFF;
  if (!progress.claim) throw refusalOf(call);
  if (progress.claim.id !== claim_id) throw new Problem('claimed', 'Another attempt has claimed this call.');
  if (progress.result?.outcome === outcome) return unchanged(call);
  if (state !== 'running' && state !== 'unknown')
    return refuseOnRecord(call, actor, facts.now, outcome, refusalOf(call));

  const undecided: CallState = isWrite(call) ? 'unknown' : 'failed';
  const to = { succeeded: 'completed' as const, failed: 'failed' as const, unknown: undecided }[outcome];
  // A coding host says `failed` of a command that ran and ended with an error.
  const isToolError = outcome === 'failed' && facts.task?.origin === 'session';
  return move(call, facts, {
    actor,
    to,
    event: 'reported',
    data: digestOfEvidence(evidence),
    progress: {
      result: { outcome, evidence, check: progress.result?.check },
      resultLabel: labelOfResult(call, facts),
      checking: to === 'failed' ? undefined : progress.checking,
      because: isToolError ? TOOL_ERROR : because,
    },
  });
}

/** What Signoff's read-back found. `passed` is undefined when it could not be made. */
export interface Reading {
  passed: boolean | undefined;
  evidence?: unknown;
  /** Why it could not be made, in Signoff's own words. */
  because?: string | undefined;
}

/** Only a passed check makes a call Verified. A failed one settles nothing, and is raised with a person. */
export function check(call: Call, facts: Facts, { passed, evidence, because }: Reading): CallRuling {
  const { state, progress } = call;
  if (!progress.checking) return unchanged(call);
  const result = {
    ...progress.result,
    outcome: passed ? ('succeeded' as const) : (progress.result?.outcome ?? 'unknown'),
    check: { passed: passed === true, by: SIGNOFF, evidence },
  };
  const unread = `The outcome could not be read back${because ? `. ${because}` : ''}`;
  const failure = passed === undefined ? unread : 'The read-back does not show the effect';
  const unverified: CallState = state === 'running' ? 'unknown' : state;
  return move(call, facts, {
    actor: SIGNOFF,
    to: passed ? 'verified' : unverified,
    event: 'check_failed',
    data: { ...digestOfEvidence(evidence), verified: passed === true },
    progress: {
      result,
      resultLabel: labelOfResult(call, facts),
      checking: undefined,
      because: passed ? undefined : failure,
    },
  });
}

export interface Finding {
  person: string;
  happened: boolean;
  evidence: string;
}

/** Who reads a call privately. If it is in doubt and its user is gone, the agent's owner does too, to settle it. */
export function insidersOfCall(rulebook: Rulebook, call: CallHead): string[] {
  const { agent, terms, progress } = call;
  const insiders = insidersOf(rulebook, agent, terms.owner, progress.ask?.approvers);
  const heir = isInDoubt(call) && !rulebook.agent(agent) && rulebook.agent(entryName(agent))?.owner;
  return heir ? [...new Set([...insiders, heir])] : insiders;
}

/** Who may record a call's outcome: those who may read all of it. */
export function recordersOf(rulebook: Rulebook, call: CallHead): string[] {
  const { label } = call.progress;
  return label.level === 'private' ? [label.person] : insidersOfCall(rulebook, call);
}

/** A person records what really happened, and how they know. */
export function settle(call: Call, facts: Facts, { person, happened, evidence }: Finding): CallRuling {
  const { progress } = call;
  if (!recordersOf(facts.agentState.rulebook, call).includes(person))
    throw new Problem('forbidden', 'Only its owner or an approver can record that.');
  if (!isInDoubt(call)) throw refusalOf(call);
  if (evidence === '') throw new Problem('invalid_request', 'Say how you know, such as a receipt number.');

  const outcome = happened ? 'succeeded' : 'failed';
  return move(call, facts, {
    actor: person,
    to: happened ? 'verified' : 'failed',
    data: digestOfEvidence(evidence),
    progress: {
      result: { ...progress.result, outcome, check: { passed: happened, by: person, evidence } },
      checking: undefined,
      because: `${person} found that it ${happened ? 'happened' : 'did not happen'}`,
    },
  });
}

const labelOfResult = ({ progress }: Call, { agentState, task }: Facts) =>
  narrowest(progress.resultLabel ?? progress.label, writingLabel(agentState, task));

const digestOfEvidence = (evidence: unknown) =>
  evidence === undefined ? {} : { evidence: digestOf(evidence) };

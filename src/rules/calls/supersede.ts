import { Problem } from '../../wire/problems.ts';
import { merge } from '../changes.ts';
import type { Facts } from '../facts.ts';
import { type Call, isUnclaimed } from './call.ts';
import { refusalOf } from './close.ts';
import { newCall, spentBy } from './new-call.ts';
import { begin, type CallRuling, move } from './transition.ts';

export interface Replacement {
  /** The new call's ref and its server-made `call_id`. */
  ref: string;
  callId: string;
  by: string;
  /** In Signoff's own words, such as "ana edited it". */
  why: string;
  args?: Record<string, unknown> | undefined;
  /** What the editor tells the agent. */
  note?: string | undefined;
  /** A new plan from the tool's dry run. */
  plan?: unknown;
  /** No rule or grant may allow the new call. */
  mustAsk?: boolean | undefined;
}

/**
 * Puts a new call, for the same tool, in an unclaimed call's place. It goes through schema and policy
 * again and starts with no votes, but keeps the notes. The ruling's call is the new one, which may be denied.
 */
export function supersede(old: Call, facts: Facts, replacement: Replacement): CallRuling {
  if (!isUnclaimed(old)) throw refusalOf(old);
  const { ref, callId, by, why, args, note } = replacement;
  const { document, terms, progress } = old;
  const { call, verdict } = newCall(facts, {
    ref,
    request: { ...document, call_id: callId, args: args ?? document.args, lease: progress.lease },
    plan: replacement.plan ?? (terms.dryRun ? document.plan : undefined),
    gateway: terms.runBy === 'gateway',
    label: progress.label,
    replaces: { ref: old.ref, by, why },
    mustAsk: replacement.mustAsk ? why : undefined,
  });
  if (args && terms.dryRun && replacement.plan === undefined && isUnclaimed(call)) {
    throw new Problem('plan_unavailable', 'The plan is for the old arguments, and no new one could be made.');
  }
  const notes = [
    ...(progress.notes ?? []).map((one) => ({ ...one, earlier: true })),
    ...(note ? [{ person: by, decision: 'edit' as const, text: note }] : []),
    ...(call.progress.notes ?? []),
  ];
  if (notes.length > 0) call.progress.notes = notes;
  // A twin that is still unsettled is in the new call's reason. One that has happened would be forgotten.
  if (progress.twin === 'happened' && call.terms.fingerprint === terms.fingerprint)
    call.progress.twin = 'happened';
  const retired = move(old, facts, {
    actor: by,
    to: 'superseded',
    progress: { because: why, supersededBy: callId },
  });
  const released = terms.spent === undefined ? [] : [old.ref];
  const spent = spentBy(call, verdict);
  return { call, changes: merge([retired.changes, begin(call, facts, by).changes, { released, spent }]) };
}

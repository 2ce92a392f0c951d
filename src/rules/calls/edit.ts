import type { FieldError } from '../../policy/schema.ts';
import type { CallDocument } from '../../wire/calls.ts';
import type { Ruling } from '../changes.ts';
import type { Facts } from '../facts.ts';
import type { Call } from './call.ts';
import { newCall } from './new-call.ts';
import { type Replacement, supersede } from './supersede.ts';
import { answerable } from './vote.ts';

/** Why policy would not put the edited call to a person. */
export interface Objection {
  reason: string;
  errors: FieldError[];
}

/**
 * Someone who may answer a call puts another in its place. The new call always asks, so that saving a
 * form runs nothing. One that policy would turn down changes nothing.
 */
export function edit(
  call: Call,
  facts: Facts,
  replacement: Omit<Replacement, 'why' | 'mustAsk'> & Pick<CallDocument, 'args'>,
): Ruling & { objection?: Objection } {
  const opening = answerable(call, facts, replacement.by, 'edit');
  if ('changes' in opening) return opening;
  const { ref, args, by } = replacement;
  const why = `${by} edited it`;
  // Judged apart from its plan, since no dry run is made for a call that would be denied.
  const { verdict } = newCall(facts, {
    ref,
    request: { ...call.document, args },
    mustAsk: why,
  });
  if (verdict.decision === 'ask') return supersede(call, facts, { ...replacement, why, mustAsk: true });
  const reason = verdict.reason.replace(`; ${why}`, '');
  const objection = {
    reason: verdict.decision === 'handoff' ? `a person would have to do it instead (${reason})` : reason,
    errors: verdict.errors ?? [],
  };
  return { changes: {}, objection };
}

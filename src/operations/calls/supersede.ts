import { randomUUID } from 'node:crypto';
import type { Call } from '../../rules/calls/call.ts';
import { type Replacement, supersede } from '../../rules/calls/supersede.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import type { Core } from '../core/core.ts';
import { changeCall } from './change.ts';

/** The id and ref of a call that takes another's place. */
export function successorNames(core: Core, agent: string): Pick<Replacement, 'ref' | 'callId'> {
  const callId = `signoff-${randomUUID()}`;
  return { callId, ref: core.refOf(agent, callId) };
}

/** What was approved is no longer what would happen, so a person is asked about the new plan. */
export function askAboutNewPlan(core: Core, call: Call, plan: unknown): Promise<Call> {
  const replacement = { ...successorNames(core, call.agent), by: SIGNOFF, why: 'The plan has changed', plan };
  return changeCall(core, call, (stored, facts) =>
    supersede(stored, facts, { ...replacement, mustAsk: true }),
  );
}

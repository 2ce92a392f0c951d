import { randomUUID } from 'node:crypto';
import type { Replacement } from '../../rules/calls/supersede.ts';
import type { Core } from '../core/core.ts';

/** The id and ref of a call that takes another's place. */
export function successorNames(core: Core, agent: string): Pick<Replacement, 'ref' | 'callId'> {
  const callId = `signoff-${randomUUID()}`;
  return { callId, ref: core.refOf(agent, callId) };
}

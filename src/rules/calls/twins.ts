import type { Tool } from '../../config/catalog.ts';
import type { CallState } from '../../wire/calls.ts';
import { SIGNOFF } from '../changes.ts';
import type { Facts } from '../facts.ts';
import { type CallHead, canHaveTwins, isInDoubt, type Progress } from './call.ts';
import { type CallRuling, move, unchanged, type When } from './transition.ts';

/** An unsettled write with the same agent, tool and arguments as the call that is being judged. */
export interface Twin {
  fingerprint: string;
  state: CallState;
}

/** Why no rule or grant may allow this write again, if that is so. It stays true whatever the twin does next. */
export function objectionToRepeat({ twins }: Facts, tool: Tool, fingerprint: string): string | undefined {
  const own = twins.filter((twin) => twin.fingerprint === fingerprint);
  if (own.length === 0 || tool.action === 'read') return undefined;
  if (own.some(isDoubted)) return TWIN_DOUBTED;
  return tool.idempotent ? undefined : TWIN_RUNNING;
}

const MAY_HAVE_HAPPENED = 'the same write may already have happened';
export const TWIN_DOUBTED = `${MAY_HAVE_HAPPENED}: another call of it ended with its outcome unknown`;
export const TWIN_RUNNING = `${MAY_HAVE_HAPPENED}: another call of it was under way, and had reported no result`;

const isDoubted = ({ state }: Twin): boolean => state !== 'running';

/** Whether a ruling on this call takes it to have no twin, which its commit must then make sure of. */
export const presumesNoTwin = (call: CallHead, { twins }: Facts): boolean =>
  canHaveTwins(call) && !twins.some(({ fingerprint }) => fingerprint === call.terms.fingerprint);

/** What waiting calls are told of a write that is in doubt, or was. `twins` are those still unsettled. */
export function newsOf(write: CallHead, twins: Twin[]): Progress['twin'] {
  if (isInDoubt(write)) return 'unknown';
  // How a private write ended is its owner's to know, so the warning stays as it is.
  if (write.progress.label.level === 'private') return undefined;
  if (write.state !== 'failed') return 'happened';
  return twins.some(isDoubted) ? 'unknown' : 'failed';
}

/** That the write has happened is never taken back for news of another twin. */
export function warn<C extends CallHead>(call: C, facts: When, twin: Progress['twin']): CallRuling<C> {
  const known = call.progress.twin;
  if (call.state !== 'pending' || !twin || known === twin || known === 'happened') return unchanged(call);
  return move(call, facts, { actor: SIGNOFF, event: 'warned', data: { twin }, progress: { twin } });
}

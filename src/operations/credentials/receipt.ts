import { type Audience, mayKnowOf } from '../../audience/audience.ts';
import type { Call } from '../../rules/calls/call.ts';
import { verifiedCalls } from '../../store/calls.ts';
import type { Core } from '../core/core.ts';
import { type CallSheet, sheetOfCall } from '../sheets/call.ts';
import type { ProviderRevocation } from './notes.ts';
import { awaitProviderRevocation, openCallsOn, type Revoked } from './revoke.ts';

const VERIFIED_LOOKED_AT = 200;

/** A revocation for an audience, with all that it may not know of left out and uncounted. */
export interface RevocationReceipt extends Omit<Revoked, 'closed'> {
  closed: number;
  calls: CallSheet[];
  lastVerified: CallSheet | undefined;
  provider: ProviderRevocation | undefined;
}

export async function receiptOf(
  core: Core,
  audience: Audience,
  revoked: Revoked,
): Promise<RevocationReceipt> {
  const { rulebook, store } = core;
  const { kind, name } = revoked.target;
  const known = (calls: Call[]) =>
    calls.map((call) => sheetOfCall(rulebook, call)).filter(({ home }) => mayKnowOf(audience, home));
  const asked = kind === 'credential' && rulebook.config.credentials[name]?.revoke_url;
  const provider = asked ? await awaitProviderRevocation(core, name) : undefined;
  const verified = await (kind === 'agent'
    ? verifiedCalls(store.db, [name], undefined, VERIFIED_LOOKED_AT)
    : verifiedCalls(store.db, rulebook.agentNames(), name, VERIFIED_LOOKED_AT));
  return {
    ...revoked,
    closed: known(revoked.closed).length,
    calls: known(await openCallsOn(store.db, revoked.target)),
    lastVerified: known(verified).find(({ action }) => action !== 'read'),
    provider,
  };
}

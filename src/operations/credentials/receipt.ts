import { type Audience, mayKnowOf } from '../../audience/audience.ts';
import type { CallHead } from '../../rules/calls/call.ts';
import { type Controllable, controllableAgent, controllableCredential } from '../../rules/controls.ts';
import type { ProviderRevocation } from '../../rules/credentials.ts';
import { lastVerifiedWrite } from '../../store/calls.ts';
import type { Core } from '../core/core.ts';
import { type CallOutline, outlineOfCall } from '../sheets/call.ts';
import { agentsOf, namedHolds, openTasksKnownTo } from '../sheets/work.ts';
import { ownersOf } from './revocable.ts';
import { awaitProviderRevocation, openCallsOn, type Revoked } from './revoke.ts';

/** A revocation for an audience, with all that it may not know of left out and uncounted. */
export interface RevocationReceipt extends Omit<Revoked, 'closed'> {
  controllable: Controllable;
  closed: number;
  calls: CallOutline[];
  lastVerified: CallOutline | undefined;
  provider: ProviderRevocation | undefined;
}

export async function receiptOf(
  core: Core,
  audience: Audience,
  revoked: Revoked,
): Promise<RevocationReceipt> {
  const { rulebook, store } = core;
  const { kind, name } = revoked.target;
  const known = (calls: CallHead[]) =>
    calls.map((call) => outlineOfCall(rulebook, call)).filter(({ home }) => mayKnowOf(audience, home));
  const asked = kind === 'credential' && rulebook.config.credentials[name]?.revoke_url;
  const provider = asked ? await awaitProviderRevocation(core, name) : undefined;
  const verified = await lastVerifiedWrite(store.db, {
    agents: agentsOf(core, audience).filter((agent) => kind === 'credential' || agent === name),
    credential: kind === 'credential' ? name : undefined,
    ...(audience.kind === 'shared' ? { channel: audience.channel } : { person: audience.person }),
  });
  const holds = await namedHolds(core);
  const tasks = kind === 'agent' && (await openTasksKnownTo(core, audience, { agent: name, limit: 0 }));
  return {
    ...revoked,
    controllable: tasks
      ? controllableAgent(holds, name, tasks.cancellable.size > 0)
      : controllableCredential(holds, name, ownersOf(rulebook, revoked.target)),
    closed: known(revoked.closed).length,
    calls: known(await openCallsOn(store.db, revoked.target)),
    lastVerified: verified && known([verified])[0],
    provider,
  };
}

import { type Audience, mayKnowOf } from '../../audience/audience.ts';
import { type Controllable, controllableAgent, controllableCredential } from '../../rules/controls.ts';
import type { ProviderRevocation } from '../../rules/credentials.ts';
import { CLAIMED, lastVerifiedWrite } from '../../store/calls.ts';
import { everyAgent } from '../../store/records.ts';
import type { Core } from '../core/core.ts';
import { withBusyPersonalAgents, withPersonalAgents } from '../keys/agents.ts';
import { type CallOutline, outlineOfCall } from '../sheets/call.ts';
import {
  type CallGroup,
  type CountedCalls,
  callGroups,
  closedBy,
  countedCalls,
} from '../sheets/call-groups.ts';
import { agentsOf, namedHolds, openTasksKnownTo } from '../sheets/work.ts';
import { ownersOf, type Revocable } from './revocable.ts';
import { awaitProviderRevocation, type Revoked } from './revoke.ts';

/** A revocation for an audience, with all that it may not know of left out and uncounted. */
export interface RevocationReceipt extends Revoked, CountedCalls {
  controllable: Controllable;
  closed: number;
  lastVerified: CallOutline | undefined;
  provider: ProviderRevocation | undefined;
}

const isKnownOf =
  (audience: Audience, { kind, name }: Revocable) =>
  ({ home, credential }: CallOutline): boolean =>
    (kind === 'agent' || credential === name) && mayKnowOf(audience, home);

/** The open calls that a revocation would cover, of those that the audience may know of. */
export const callsOn = async (core: Core, audience: Audience, target: Revocable): Promise<CallGroup[]> =>
  callGroups(
    core,
    { agents: target.kind === 'agent' ? await withBusyPersonalAgents(core, [target.name]) : undefined },
    isKnownOf(audience, target),
  );

export async function receiptOf(
  core: Core,
  audience: Audience,
  revoked: Revoked,
): Promise<RevocationReceipt> {
  const { rulebook, store } = core;
  const { kind, name } = revoked.target;
  const isKnown = isKnownOf(audience, revoked.target);
  const agents = kind === 'agent' ? await withPersonalAgents(core, [name]) : await everyAgent(store.db);
  const asked = kind === 'credential' && rulebook.config.credentials[name]?.revoke_url;
  const provider = asked ? await awaitProviderRevocation(core, name) : undefined;
  const verified = await lastVerifiedWrite(store.db, {
    agents: agentsOf(core, audience).filter((agent) => kind === 'credential' || agent === name),
    credential: kind === 'credential' ? name : undefined,
    ...(audience.kind === 'shared' ? { channel: audience.channel } : { person: audience.person }),
  });
  const last = verified && outlineOfCall(rulebook, verified);
  const holds = await namedHolds(core);
  const tasks = kind === 'agent' && (await openTasksKnownTo(core, audience, { agent: name, limit: 0 }));
  return {
    ...revoked,
    controllable: tasks
      ? controllableAgent(holds, name, tasks.cancellable.size > 0)
      : controllableCredential(holds, name, ownersOf(rulebook, revoked.target)),
    ...(await countedCalls(core, { agents, states: CLAIMED }, isKnown)),
    closed: await closedBy(core, revoked.closing, { agents }, isKnown),
    lastVerified: last && isKnown(last) ? last : undefined,
    provider,
  };
}

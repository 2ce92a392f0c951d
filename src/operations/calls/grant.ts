import { approveAndGrant, approveForSession, type Bounds, revocation } from '../../rules/calls/grant.ts';
import type { Ballot } from '../../rules/calls/vote.ts';
import { dropExpiredGrants, findGrant } from '../../store/grants.ts';
import { found, Problem } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import { cachedCall } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { grantsKnownTo } from '../sheets/grant.ts';
import { changeCall } from './change.ts';

export async function giveGrant(
  core: Core,
  ref: string,
  ballot: Omit<Ballot, 'vote'>,
  bounds: Bounds,
): Promise<void> {
  const call = found(await cachedCall(core, ref), 'call');
  await changeCall(core, call, (stored, facts) => approveAndGrant(stored, facts, ballot, bounds));
}

export async function giveSessionGrant(core: Core, ref: string, ballot: Omit<Ballot, 'vote'>): Promise<void> {
  const call = found(await cachedCall(core, ref), 'call');
  await changeCall(core, call, (stored, facts) => approveForSession(stored, facts, ballot));
}

/** Once this returns, no call that the grant allowed can be claimed. Whoever may list a grant may revoke it. */
export async function revokeGrant(core: Core, ref: string, person: string): Promise<void> {
  const gone = new Problem('not_found', 'That grant has already ended.');
  const known = (await grantsKnownTo(core, person)).find((grant) => grant.ref === ref);
  if (!known) throw gone;
  const load = async ({ db, now }: AgentTransaction) => ({ now, grant: await findGrant(db, ref) });
  await commit(core, { agents: [known.agent], load }, ({ now, grant }) => {
    if (!grant) throw gone;
    return { changes: revocation(grant, person, now) };
  });
}

export const sweepGrants = (core: Core): Promise<void> => dropExpiredGrants(core.store.db);

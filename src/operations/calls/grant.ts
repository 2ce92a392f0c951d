import { approveAndGrant, type Bounds, revocation } from '../../rules/calls/grant.ts';
import type { Ballot } from '../../rules/calls/vote.ts';
import { deleteGrant, dropExpiredGrants, insertGrant } from '../../store/grants.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';
import { fencedCall } from '../core/fenced-call.ts';
import { fenced } from '../core/turn.ts';
import { grantsKnownTo } from '../sheets/grant.ts';

export async function giveGrant(
  core: Core,
  ref: string,
  ballot: Omit<Ballot, 'vote'>,
  bounds: Bounds,
): Promise<void> {
  const refusal = await fencedCall(core, ref, async (call, facts, turn) => {
    const { changes, grant, refusal } = approveAndGrant(call, facts, ballot, bounds);
    if (grant) await insertGrant(turn.tx, grant);
    turn.write(changes);
    return refusal;
  });
  if (refusal) throw refusal;
}

/** Once this returns, no call that the grant allowed can be claimed. Whoever may list a grant may revoke it. */
export async function revokeGrant(core: Core, ref: string, person: string): Promise<void> {
  const gone = new Problem('not_found', 'That grant has already ended.');
  const known = (await grantsKnownTo(core, person)).find((grant) => grant.ref === ref);
  if (!known) throw gone;
  await fenced(core, [known.agent], async (turn) => {
    const grant = await deleteGrant(turn.tx, ref);
    if (!grant) throw gone;
    turn.write(revocation(grant, person, turn.now));
  });
}

export const sweepGrants = (core: Core): Promise<void> => dropExpiredGrants(core.store.db);

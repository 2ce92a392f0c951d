import type { Call } from '../../rules/calls/call.ts';
import type { CallRuling } from '../../rules/calls/transition.ts';
import type { Facts } from '../../rules/facts.ts';
import { found } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import { factsAbout } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';

/** Commits a rule about a call that exists, and gives the call as it then is. */
export async function changeCall(
  core: Core,
  { agent, ref }: Pick<Call, 'agent' | 'ref'>,
  rule: (call: Call, facts: Facts) => CallRuling,
): Promise<Call> {
  return (await commit(core, factsAbout({ agent, ref }), (facts) => rule(found(facts.call, 'call'), facts)))
    .call;
}

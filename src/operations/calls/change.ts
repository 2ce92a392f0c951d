import type { Call, CallHead } from '../../rules/calls/call.ts';
import type { CallRuling } from '../../rules/calls/transition.ts';
import { merge } from '../../rules/changes.ts';
import { asCutOff, cutOff } from '../../rules/cutoffs.ts';
import type { Facts } from '../../rules/facts.ts';
import type { Db } from '../../store/database/index.ts';
import { tasksOf } from '../../store/tasks.ts';
import { found } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import { type AgentTransaction, factsAbout } from '../commit/facts.ts';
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

/** The same for a batch of one agent's calls, in one transaction. Gives each ruling, and throws no refusal. */
export async function changeCalls<C extends CallHead>(
  core: Core,
  agent: string,
  find: (db: Db) => Promise<C[]>,
  rule: (call: C, facts: Facts) => CallRuling<C>,
): Promise<CallRuling<C>[]> {
  async function load(tx: AgentTransaction) {
    const calls = await find(tx.db);
    return { facts: await tx.facts({ agent }), calls, tasks: await tasksOf(tx.db, calls) };
  }
  const { rulings } = await commit(core, { agents: [agent], load }, ({ facts, calls, tasks }) => {
    const { cutoffs } = facts.agentState;
    const steps = calls.map((call) => {
      const stored = tasks.get(call.task);
      const first = cutOff(call, cutoffs, stored);
      return [first, rule(first.call, { ...facts, task: stored && asCutOff(stored, cutoffs) })] as const;
    });
    return {
      changes: merge(steps.flat().map(({ changes }) => changes)),
      rulings: steps.map(([, last]) => last),
    };
  });
  return rulings;
}

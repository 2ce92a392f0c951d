import { userOf } from '../../config/agent-names.ts';
import type { Ruling } from '../../rules/changes.ts';
import { merge } from '../../rules/changes.ts';
import { type Hold, lift, place, sameHold } from '../../rules/holds.ts';
import { oversees } from '../../rules/rights.ts';
import { hasEnded } from '../../rules/tasks/task.ts';
import { allHolds } from '../../store/agent-state.ts';
import { findTask } from '../../store/tasks.ts';
import { Problem } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import type { Effect } from './receipt.ts';
import { reachOf, refuseUnlessKeeper, refuseUnlessRestarter, type Target } from './target.ts';

/** Refuses new calls and claims from the moment that it returns. Open cards stay answerable. */
export const pause = (core: Core, person: string, target: Target) => hold(core, person, target, 'pause');

export const resume = (core: Core, person: string, target: Target) =>
  release(core, person, target, ['pause']);

export const disconnect = (core: Core, person: string, target: Target) =>
  hold(core, person, target, 'disconnect');

export const reconnect = (core: Core, person: string, target: Target) =>
  release(core, person, target, ['disconnect', 'silence']);

async function hold(core: Core, person: string, target: Target, kind: Hold['kind']): Promise<Effect> {
  const reach = await reachOf(core, target);
  refuseUnlessKeeper(core.rulebook, person, reach);
  const load = async ({ db, now }: AgentTransaction) => ({
    now,
    holds: await allHolds(db),
    task: target.kind === 'task' ? await findTask(db, { ref: target.name }) : undefined,
  });
  const { changes } = await commit(core, { agents: reach.fence, load }, ({ now, holds, task }): Ruling => {
    if (task && hasEnded(task)) throw new Problem('conflict', `${task.ref} has already ended.`);
    const wanted = { ...reach.hold, kind, by: person, at: now };
    const held = holds.find((one) => sameHold(one, wanted));
    if (!held) return { changes: place(wanted, core.setup.namingKey) };
    // An operator's stop takes the place of a user's own, which the user could lift.
    const isAbove = (who: string) =>
      userOf(held.agent) !== undefined && oversees(core.rulebook, who, held.agent);
    const replaces = isAbove(person) && !isAbove(held.by);
    return { changes: replaces ? { ...place(wanted, core.setup.namingKey), lifted: [held] } : {} };
  });
  return { reach, changed: changes.placed !== undefined };
}

async function release(core: Core, person: string, target: Target, kinds: Hold['kind'][]): Promise<Effect> {
  const reach = await reachOf(core, target);
  const load = async ({ db, now }: AgentTransaction) => ({ now, holds: await allHolds(db) });
  const { changes } = await commit(core, { agents: reach.fence, load }, ({ now, holds }) => {
    const held = holds.filter((one) => kinds.some((kind) => sameHold(one, { ...reach.hold, kind })));
    if (held.length === 0) refuseUnlessKeeper(core.rulebook, person, reach);
    for (const one of held) refuseUnlessRestarter(core.rulebook, person, reach.owned, one.by);
    return { changes: merge(held.map((one) => lift(one, person, now, core.setup.namingKey))) };
  });
  return { reach, changed: changes.lifted !== undefined };
}

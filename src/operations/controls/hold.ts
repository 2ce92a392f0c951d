import { type Hold, lift, place, sameHold } from '../../rules/holds.ts';
import { hasEnded } from '../../rules/tasks/task.ts';
import { allHolds } from '../../store/standing.ts';
import { findTask } from '../../store/tasks.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';
import { fenced } from '../core/turn.ts';
import { redrawTasks, runWhatWaited } from './aftermath.ts';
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
  return fenced(core, reach.fence, async (turn) => {
    const task = target.kind === 'task' ? await findTask(turn.tx, { ref: target.name }) : undefined;
    if (task && hasEnded(task)) throw new Problem('conflict', `${task.ref} has already ended.`);
    const wanted = { ...reach.hold, kind, by: person, at: turn.now };
    const changed = !(await allHolds(turn.tx)).some((held) => sameHold(held, wanted));
    if (changed) {
      turn.write(place(wanted));
      await redrawTasks(turn, reach.tasks);
    }
    return { reach, changed };
  });
}

async function release(core: Core, person: string, target: Target, kinds: Hold['kind'][]): Promise<Effect> {
  const reach = await reachOf(core, target);
  return fenced(core, reach.fence, async (turn) => {
    const held = (await allHolds(turn.tx)).filter((one) =>
      kinds.some((kind) => sameHold(one, { ...reach.hold, kind })),
    );
    if (held.length === 0) refuseUnlessKeeper(core.rulebook, person, reach);
    for (const one of held) {
      refuseUnlessRestarter(core.rulebook, person, reach.owned, one.by);
      turn.write(lift(one, person, turn.now));
    }
    await redrawTasks(turn, reach.tasks);
    await runWhatWaited(turn, reach.fence === 'all' ? undefined : reach.fence);
    return { reach, changed: held.length > 0 };
  });
}

import { stop } from '../../rules/calls/close.ts';
import { merge } from '../../rules/changes.ts';
import { cancel as cancelTask } from '../../rules/tasks/advance.ts';
import { openCalls } from '../../store/calls.ts';
import { lockOpenTasks } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { fenced } from '../core/turn.ts';
import { changeTasks } from '../tasks/situation.ts';
import type { Effect } from './receipt.ts';
import { reachOf, refuseUnlessKeeper, type Target } from './target.ts';

/** Ends a task, or all of an agent's present work. It places no hold, so future work goes on. */
export async function cancel(core: Core, person: string, target: Target): Promise<Effect> {
  const reach = await reachOf(core, target);
  refuseUnlessKeeper(core.rulebook, person, reach);
  return fenced(core, reach.fence, async (turn) => {
    const situations = await changeTasks(turn, await lockOpenTasks(turn.tx, reach.tasks), (situation) =>
      cancelTask(situation, person),
    );
    const taskless = reach.task ? [] : await openCalls(turn.tx, { agents: reach.tasks.agents, tasks: null });
    const when = { now: turn.now, task: undefined };
    const rulings = taskless.map((call) =>
      stop(call, when, person, `${person} cancelled the work of ${call.agent}`),
    );
    for (const { changes } of rulings) turn.write(changes);

    const { calls = [], events } = merge([...situations, ...rulings].map(({ changes }) => changes));
    return {
      reach,
      // For an agent, saying that there was nothing to cancel would tell of work that the reader cannot see.
      changed: !reach.task || events !== undefined,
      tasks: situations.map(({ task }) => task),
      closed: calls.filter(({ state }) => state === 'cancelled'),
    };
  });
}

import { stop } from '../../rules/calls/close.ts';
import { merge } from '../../rules/changes.ts';
import { cancel as cancelTask } from '../../rules/tasks/advance.ts';
import { applyToTasks } from '../../rules/tasks/change.ts';
import { openCalls } from '../../store/calls.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { loadOpenTasks } from '../tasks/change.ts';
import type { Effect } from './receipt.ts';
import { reachOf, refuseUnlessKeeper, type Target } from './target.ts';

/** Ends a task, or all of an agent's present work. It places no hold, so future work goes on. */
export async function cancel(core: Core, person: string, target: Target): Promise<Effect> {
  const reach = await reachOf(core, target);
  refuseUnlessKeeper(core.rulebook, person, reach);
  const load = async (tx: AgentTransaction) => ({
    now: tx.now,
    tasks: await loadOpenTasks(tx, reach.tasks),
    taskless: reach.task ? [] : await openCalls(tx.db, { agents: reach.tasks.agents, tasks: null }),
  });
  const { after, changes } = await commit(core, { agents: reach.fence, load }, ({ now, tasks, taskless }) => {
    const { after, changes } = applyToTasks(tasks, (facts) => cancelTask(facts, person));
    const stopped = taskless.map((call) =>
      stop(call, { now, task: undefined }, person, `${person} cancelled the work of ${call.agent}`),
    );
    return { after, changes: merge([changes, ...stopped.map((one) => one.changes)]) };
  });
  return {
    reach,
    // For an agent, saying that there was nothing to cancel would tell of work that the reader cannot see.
    changed: !reach.task || changes.events !== undefined,
    tasks: after.map(({ task }) => task),
    closed: changes.calls?.filter(({ state }) => state === 'cancelled') ?? [],
  };
}

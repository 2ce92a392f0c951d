import type { CallHead } from '../../rules/calls/call.ts';
import { type Changes, merge } from '../../rules/changes.ts';
import { BATCH, cutOff, cutoffOf, storeCutoff } from '../../rules/cutoffs.ts';
import { cancel as cancelTask } from '../../rules/tasks/advance.ts';
import { applyToTasks } from '../../rules/tasks/change.ts';
import type { TaskFacts } from '../../rules/tasks/transition.ts';
import { fewOpenCalls } from '../../store/calls.ts';
import { epochsOf } from '../../store/cutoffs.ts';
import { fewOpenTasks } from '../../store/tasks.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { withBusyPersonalAgents } from '../keys/agents.ts';
import { changeTask, loadTasks } from '../tasks/change.ts';
import type { Effect } from './receipt.ts';
import { reachOf, refuseUnlessKeeper, type Target } from './target.ts';

/** Ends a task, or all of an agent's present work. It places no hold, so future work goes on. */
export async function cancel(core: Core, person: string, target: Target): Promise<Effect> {
  const reach = await reachOf(core, target);
  refuseUnlessKeeper(core.rulebook, person, reach);
  if (reach.task) {
    const { now, changes } = await changeTask(core, reach.task, (facts) => cancelTask(facts, person));
    return { reach, changed: changes.events !== undefined, cancelled: { by: person, at: now } };
  }
  // Saying that there was nothing to cancel would tell of work that the reader cannot see.
  const at = await (reach.fence === 'all' ? cancelForEveryUser : cancelAll)(core, person, target.name);
  return { reach, changed: true, cancelled: { by: person, at } };
}

const termsOf = (by: string, agent: string) =>
  ({ kind: 'cancel', by, because: `${by} cancelled the work of ${agent}` }) as const;

/** A cutoff for the agent, and one for each user who has open work. Returns when. */
async function cancelForEveryUser(core: Core, person: string, agent: string): Promise<number> {
  const load = async ({ db, now }: AgentTransaction) => ({
    now,
    epochs: await epochsOf(db, await withBusyPersonalAgents(core, [agent], db)),
  });
  const { now } = await commit(core, { agents: 'all', load }, ({ now, epochs }) => ({
    now,
    changes: merge(epochs.map((one) => storeCutoff(cutoffOf(one, now, termsOf(person, agent))))),
  }));
  return now;
}

/** What fits in one transaction is ended in it, and anything more by a stored cutoff. Returns when. */
async function cancelAll(core: Core, person: string, agent: string): Promise<number> {
  const load = async (tx: AgentTransaction) => ({
    ...(await tx.facts({ agent })),
    work: await loadFew(tx, agent),
  });
  const { now } = await commit(core, { agents: [agent], load }, ({ agentState, now, work }) => {
    const cutoff = cutoffOf(agentState, now, termsOf(person, agent));
    const changes: Changes = work
      ? merge([
          applyToTasks(work.tasks, (facts) => cancelTask(facts, person)).changes,
          ...work.taskless.map((call) => cutOff(call, [cutoff]).changes),
        ])
      : storeCutoff(cutoff);
    return { now, changes };
  });
  return now;
}

/** Undefined if the agent has more open than one transaction should change. */
async function loadFew(
  tx: AgentTransaction,
  agent: string,
): Promise<{ tasks: TaskFacts[]; taskless: CallHead[] } | undefined> {
  const calls = await fewOpenCalls(tx.db, { agents: [agent] }, BATCH.calls);
  const tasks = calls && (await fewOpenTasks(tx.db, agent, BATCH.tasks));
  const { cutoffs } = (await tx.facts({ agent })).agentState;
  // Behind an earlier cutoff it waits its turn, so that each call gives the first reason for which it ended.
  if (!calls || !tasks || cutoffs.length > 0) return undefined;
  return { tasks: await loadTasks(tx, tasks), taskless: calls.filter(({ task }) => task === null) };
}

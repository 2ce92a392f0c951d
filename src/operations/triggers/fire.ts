import { setImmediate } from 'node:timers/promises';
import { merge, SIGNOFF } from '../../rules/changes.ts';
import { cancel, makeReady } from '../../rules/tasks/advance.ts';
import { applyToTasks } from '../../rules/tasks/change.ts';
import { isActive } from '../../rules/tasks/task.ts';
import { fire, isAligned } from '../../rules/triggers/schedule.ts';
import { changesOf, definitionOf, isQueued } from '../../rules/triggers/trigger.ts';
import { openTasks } from '../../store/tasks.ts';
import { countActiveRuns, disablesOf, findTriggers } from '../../store/triggers.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { loadOpenTasks } from '../tasks/change.ts';
import { newTaskRef } from '../tasks/create.ts';

/** Calls and controls wait while a batch holds the fence, so a batch is kept short. */
const AT_A_TIME = 200;

/** Starts what is due. A slot's task and the step past that slot commit together, so replicas may overlap. */
export async function fireSchedules(core: Core): Promise<void> {
  const dueBy = core.store.now();
  for (;;) {
    const due = await findTriggers(core.store.db, { dueBy }).limit(AT_A_TIME);
    const agents = [...new Set(due.map(({ agent }) => agent))];
    if (agents.length === 0 || !(await fireBatch(core, agents))) return;
    await setImmediate();
  }
}

/** False if none could be fired. */
async function fireBatch(core: Core, agents: string[]): Promise<boolean> {
  async function load(tx: AgentTransaction) {
    const triggers = await findTriggers(tx.db, { agents, dueBy: tx.now }).limit(AT_A_TIME);
    const names = triggers.map(({ name }) => name);
    const disables = await disablesOf(tx.db, names);
    const runs = await countActiveRuns(tx.db, names);
    const due = [];
    for (const trigger of triggers) {
      const { name, agent } = trigger;
      due.push({
        trigger,
        facts: await tx.facts({ agent }),
        disabled: disables.get(name),
        active: runs.get(name) ?? 0,
      });
    }
    return due;
  }
  const { changes } = await commit(core, { agents, load }, (due) => ({
    changes: merge(
      due.map(({ facts: { agentState, now }, trigger, disabled, active }) => {
        const definition = definitionOf(agentState.rulebook, trigger);
        const slot = trigger.nextRunAt;
        // A config that has just changed or removed it is about to be caught up with.
        if (!definition?.schedule || !isAligned(trigger, definition) || slot === null) return undefined;
        const { schedule } = definition;
        return changesOf(
          fire(agentState, now, { trigger, definition, schedule, slot, disabled, active, ref: newTaskRef() }),
        );
      }),
    ),
  }));
  return changes.triggers !== undefined;
}

/** After a run has ended: starts the oldest queued one, or cancels the queue of a schedule that is gone. */
export async function startQueued(core: Core, name: string): Promise<void> {
  const waiting = (await openTasks(core.store.db, { trigger: name, state: 'planned' })).filter(isQueued);
  const agents = [...new Set(waiting.map(({ agent }) => agent))];
  if (agents.length === 0) return;
  const load = async (tx: AgentTransaction) => ({
    runs: await loadOpenTasks(tx, { trigger: name, agents }),
    exists: (await findTriggers(tx.db, { names: [name] })).length > 0,
  });
  await commit(core, { agents, load }, ({ runs, exists }) => {
    const active = runs.filter(({ task }) => isActive(task));
    const queue = active
      .filter(({ task }) => isQueued(task))
      .sort((one, other) => `${one.task.slot}`.localeCompare(`${other.task.slot}`));
    if (!exists) return applyToTasks(queue, (facts) => cancel(facts, SIGNOFF));
    const next = queue.length < active.length ? [] : queue.slice(0, 1);
    return applyToTasks(next, (facts) => makeReady(facts, SIGNOFF));
  });
}

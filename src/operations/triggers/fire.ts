import { setImmediate } from 'node:timers/promises';
import { SIGNOFF } from '../../rules/changes.ts';
import { cancel, makeReady } from '../../rules/tasks/advance.ts';
import { isActive } from '../../rules/tasks/task.ts';
import { fire, isAligned } from '../../rules/triggers/schedule.ts';
import { definitionOf, isQueued, type Trigger } from '../../rules/triggers/trigger.ts';
import { lockOpenTasks, openTasks } from '../../store/tasks.ts';
import { countActiveRuns, disablesOf, findTriggers, writeTriggers } from '../../store/triggers.ts';
import type { Core } from '../core/core.ts';
import { fenced, type Turn } from '../core/turn.ts';
import { newTaskRef } from '../tasks/create.ts';
import { changeTasks } from '../tasks/situation.ts';

/** Calls and controls wait while a batch holds the fence, so a batch is kept short. */
const AT_A_TIME = 200;

/** Starts what is due. A slot's task and the step past that slot commit together, so replicas may overlap. */
export async function fireSchedules(core: Core): Promise<void> {
  const dueBy = core.store.now();
  for (;;) {
    const due = await findTriggers(core.store.db, { dueBy }).limit(AT_A_TIME);
    const agents = [...new Set(due.map(({ agent }) => agent))];
    if (agents.length === 0 || (await fenced(core, agents, (turn) => fireBatch(turn, agents))) === 0) return;
    await setImmediate();
  }
}

async function fireBatch(turn: Turn, agents: string[]): Promise<number> {
  const { tx, now } = turn;
  turn.quiet();
  const due = await findTriggers(tx, { agents, dueBy: now }).limit(AT_A_TIME);
  const names = due.map(({ name }) => name);
  const disables = await disablesOf(tx, names);
  const runs = await countActiveRuns(tx, names);

  const fired: Trigger[] = [];
  for (const trigger of due) {
    const { name, agent, nextRunAt: slot } = trigger;
    const standing = await turn.standing(agent);
    const definition = definitionOf(standing.rulebook, trigger);
    // A config that has just changed or removed it is about to be caught up with.
    if (!definition?.schedule || !isAligned(trigger, definition) || slot === null) continue;
    const firing = fire(standing, now, {
      ...{ trigger, definition, slot },
      schedule: definition.schedule,
      disabled: disables.get(name),
      active: runs.get(name) ?? 0,
      ref: newTaskRef(),
    });
    turn.write(firing.changes);
    fired.push(firing.trigger);
  }
  await writeTriggers(tx, fired);
  return fired.length;
}

/** After a run has ended: starts the oldest queued one, or cancels the queue of a schedule that is gone. */
export async function startQueued(core: Core, name: string): Promise<void> {
  const waiting = (await openTasks(core.store.db, { trigger: name, state: 'planned' })).filter(isQueued);
  const agents = [...new Set(waiting.map(({ agent }) => agent))];
  if (agents.length === 0) return;
  await fenced(core, agents, async (turn) => {
    const active = (await lockOpenTasks(turn.tx, { trigger: name, agents })).filter(isActive);
    const queue = active.filter(isQueued).sort((one, other) => `${one.slot}`.localeCompare(`${other.slot}`));
    const [trigger] = await findTriggers(turn.tx, { names: [name] });
    if (!trigger) await changeTasks(turn, queue, (situation) => cancel(situation, SIGNOFF));
    else if (queue.length < active.length) turn.quiet();
    else await changeTasks(turn, queue.slice(0, 1), (situation) => makeReady(situation, SIGNOFF));
  });
}

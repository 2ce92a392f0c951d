import type { Ruling } from '../../rules/changes.ts';
import { merge } from '../../rules/changes.ts';
import type { Facts } from '../../rules/facts.ts';
import type { Hold } from '../../rules/holds.ts';
import { lift, place } from '../../rules/holds.ts';
import type { Owned } from '../../rules/rights.ts';
import { cancel } from '../../rules/tasks/advance.ts';
import { applyToTasks } from '../../rules/tasks/change.ts';
import type { TaskFacts } from '../../rules/tasks/transition.ts';
import { planned } from '../../rules/triggers/schedule.ts';
import { type Definition, definitionOf, isQueued, type Trigger } from '../../rules/triggers/trigger.ts';
import { disablesOf, findTriggers } from '../../store/triggers.ts';
import { found, Problem } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import { refuseUnlessKeeper, refuseUnlessRestarter } from '../controls/target.ts';
import type { Core } from '../core/core.ts';
import { loadOpenTasks } from '../tasks/change.ts';

export interface Switched {
  /** False when it was already so. */
  changed: boolean;
  /** How many queued runs it cancelled. */
  dequeued: number;
}

const WHAT = 'schedule or trigger';

/** No occurrence starts from the moment that this returns. A run under way goes on; a queued one never begins. */
export const disable = (core: Core, person: string, name: string): Promise<Switched> =>
  changeTrigger(core, name, ({ agentState, now, disabled, owned, queue }) => {
    refuseUnlessKeeper(agentState.rulebook, person, { owned });
    if (disabled) return UNCHANGED;
    const hold = place({
      kind: 'disable',
      scope: 'trigger',
      target: name,
      agent: agentState.agent,
      by: person,
      at: now,
    });
    const { changes } = applyToTasks(queue, (facts) => cancel(facts, person));
    return { changes: merge([hold, changes]), changed: true, dequeued: queue.length };
  });

/** What fell due while it was disabled is not made up for. */
export const enable = (core: Core, person: string, name: string): Promise<Switched> =>
  changeTrigger(core, name, ({ agentState, now, disabled, owned, trigger, definition }) => {
    if (!disabled) {
      refuseUnlessKeeper(agentState.rulebook, person, { owned });
      return UNCHANGED;
    }
    refuseUnlessRestarter(agentState.rulebook, person, owned, disabled.by);
    const changes = { ...lift(disabled, person, now), triggers: [planned(trigger, definition, now)] };
    return { changes, changed: true, dequeued: 0 };
  });

const UNCHANGED = { changes: {}, changed: false, dequeued: 0 };

export const loadTrigger = async (tx: AgentTransaction, agent: string, name: string) => ({
  ...(await tx.facts({ agent })),
  stored: (await findTriggers(tx.db, { names: [name] }))[0],
  disabled: (await disablesOf(tx.db, [name])).get(name),
});

interface TriggerFacts extends Facts {
  trigger: Trigger;
  definition: Definition;
  disabled: Hold | undefined;
  owned: Owned;
  /** Its runs that wait for an earlier one to end. */
  queue: TaskFacts[];
}

async function changeTrigger(
  core: Core,
  name: string,
  rule: (facts: TriggerFacts) => Ruling & Switched,
): Promise<Switched> {
  const { agent } = found((await findTriggers(core.store.db, { names: [name] }))[0], WHAT);
  async function load(tx: AgentTransaction): Promise<TriggerFacts> {
    const facts = await loadTrigger(tx, agent, name);
    const trigger = found(facts.stored, WHAT);
    const definition = found(definitionOf(facts.agentState.rulebook, trigger), WHAT);
    if (definition.agent !== agent)
      throw new Problem('conflict', 'The config has just given it to another agent. Try again.');
    const waiting = await loadOpenTasks(tx, { trigger: name, agents: [agent], state: 'planned' });
    const queue = waiting.filter(({ task }) => isQueued(task));
    return { ...facts, trigger, definition, queue, owned: { agents: [agent], owner: definition.owner } };
  }
  return commit(core, { agents: [agent], load }, rule);
}

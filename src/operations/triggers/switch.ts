import { lift, place } from '../../rules/holds.ts';
import type { Owned } from '../../rules/rights.ts';
import { cancel } from '../../rules/tasks/advance.ts';
import { planned } from '../../rules/triggers/schedule.ts';
import { type Definition, definitionOf, isQueued, type Trigger } from '../../rules/triggers/trigger.ts';
import { lockOpenTasks } from '../../store/tasks.ts';
import { disablesOf, findTriggers, writeTriggers } from '../../store/triggers.ts';
import { Problem } from '../../wire/problems.ts';
import { refuseUnlessKeeper, refuseUnlessRestarter } from '../controls/target.ts';
import type { Core } from '../core/core.ts';
import { found } from '../core/facts.ts';
import { fenced, type Turn } from '../core/turn.ts';
import { changeTasks } from '../tasks/situation.ts';

export interface Switched {
  /** False when it was already so. */
  changed: boolean;
  /** How many queued runs it cancelled. */
  dequeued: number;
}

const WHAT = 'schedule or trigger';

/** No occurrence starts from the moment that this returns. A run under way goes on; a queued one never begins. */
export const disable = (core: Core, person: string, name: string): Promise<Switched> =>
  withTrigger(core, name, async (turn, { agent }, _definition, owned) => {
    refuseUnlessKeeper((await turn.standing(agent)).rulebook, person, { owned });
    if ((await disablesOf(turn.tx, [name])).has(name)) return { changed: false, dequeued: 0 };
    turn.write(place({ kind: 'disable', scope: 'trigger', target: name, agent, by: person, at: turn.now }));
    const queue = (await lockOpenTasks(turn.tx, { trigger: name, agents: [agent], state: 'planned' })).filter(
      isQueued,
    );
    await changeTasks(turn, queue, (situation) => cancel(situation, person));
    return { changed: true, dequeued: queue.length };
  });

/** What fell due while it was disabled is not made up for. */
export const enable = (core: Core, person: string, name: string): Promise<Switched> =>
  withTrigger(core, name, async (turn, trigger, definition, owned) => {
    const { rulebook } = await turn.standing(trigger.agent);
    const hold = (await disablesOf(turn.tx, [name])).get(name);
    if (hold) {
      refuseUnlessRestarter(rulebook, person, owned, hold.by);
      turn.write(lift(hold, person, turn.now));
      await writeTriggers(turn.tx, [planned(trigger, definition, turn.now)]);
    } else refuseUnlessKeeper(rulebook, person, { owned });
    return { changed: hold !== undefined, dequeued: 0 };
  });

async function withTrigger<T>(
  core: Core,
  name: string,
  work: (turn: Turn, trigger: Trigger, definition: Definition, owned: Owned) => Promise<T>,
): Promise<T> {
  const { agent } = found((await findTriggers(core.store.db, { names: [name] }))[0], WHAT);
  return fenced(core, [agent], async (turn) => {
    const trigger = found((await findTriggers(turn.tx, { names: [name] }))[0], WHAT);
    const definition = found(definitionOf((await turn.standing(agent)).rulebook, trigger), WHAT);
    if (definition.agent !== agent)
      throw new Problem('conflict', 'The config has just given it to another agent. Try again.');
    return work(turn, trigger, definition, { agents: [agent], owner: definition.owner });
  });
}

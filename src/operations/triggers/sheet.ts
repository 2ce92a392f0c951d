import { type Audience, type Home, mayKnowOf } from '../../audience/audience.ts';
import { Written } from '../../audience/written.ts';
import { ADMIN_KEY } from '../../rules/changes.ts';
import { type Controllable, controllableAgent } from '../../rules/controls.ts';
import { countOf } from '../../rules/groups.ts';
import type { Hold } from '../../rules/holds.ts';
import { insidersOf, keepersOf } from '../../rules/rights.ts';
import { type Obstacle, obstacleTo } from '../../rules/triggers/schedule.ts';
import { type Definition, definitionOf, type Trigger } from '../../rules/triggers/trigger.ts';
import { taskGroups, tasksInGroups } from '../../store/task-groups.ts';
import { isOpenAmong } from '../../store/tasks.ts';
import { countActiveRuns, disablesOf, findTriggers, type TriggerFilter } from '../../store/triggers.ts';
import type { Core } from '../core/core.ts';
import { withPersonalAgents } from '../keys/agents.ts';
import { homeOfTask, sheetsOfTasks, type TaskSheet } from '../sheets/task.ts';
import { namedHolds } from '../sheets/work.ts';

/** A schedule or an event trigger as chat gets it: what an agent may have written is labelled. */
export interface TriggerSheet extends Pick<Trigger, 'name' | 'agent' | 'nextRunAt' | 'lastRun' | 'lastSkip'> {
  kind: 'schedule' | 'trigger';
  home: Home;
  outcome: Written;
  disabled: Hold | undefined;
  /** Why a run of the schedule that fell due now would be skipped. */
  obstacle: Obstacle | undefined;
  controllable: Controllable;
}

/** The next to run comes first. */
export async function triggerSheets(core: Core, filter: TriggerFilter): Promise<TriggerSheet[]> {
  const { rulebook, store } = core;
  const triggers = await findTriggers(store.db, filter);
  if (triggers.length === 0) return [];
  const [disables, holds, runs] = await Promise.all([
    disablesOf(store.db, filter.names),
    namedHolds(core),
    countActiveRuns(
      store.db,
      triggers.map(({ name }) => name),
    ),
  ]);
  // Thousands of schedules share a few owners.
  const people = new Map<string, { keepers: string[]; insiders: string[] }>();
  const peopleOf = ({ agent, owner }: Definition) => {
    const known = people.get(`${agent} ${owner}`) ?? {
      keepers: [...keepersOf(rulebook, { agents: [agent], owner }), ADMIN_KEY],
      insiders: [...insidersOf(rulebook, agent, owner), ADMIN_KEY],
    };
    people.set(`${agent} ${owner}`, known);
    return known;
  };

  return triggers.flatMap((trigger): TriggerSheet[] => {
    const definition = definitionOf(rulebook, trigger);
    if (!definition) return [];
    const { name, agent, nextRunAt, lastRun, lastSkip, requested } = trigger;
    const { label, channel, terms, schedule, owner } = definition;
    const { keepers, insiders } = peopleOf(definition);
    const disabled = disables.get(name);
    const active = runs.get(name) ?? 0;
    const held = controllableAgent(holds, agent).holds;
    return [
      {
        ...{ name, agent, lastRun, lastSkip, disabled },
        kind: schedule ? 'schedule' : 'trigger',
        nextRunAt: disabled ? null : nextRunAt,
        obstacle: schedule && obstacleTo({ rulebook, holds }, { trigger, definition, schedule, active }),
        controllable: {
          ...{ kind: 'trigger', name, owned: { agents: [agent], owner }, cancellable: false },
          holds: disabled ? [disabled, ...held] : held,
          live: !schedule || nextRunAt !== null,
        },
        home: { label, channel, keepers },
        outcome: new Written(terms.outcome, requested ? label : { level: 'public' }, insiders),
      },
    ];
  });
}

export async function triggersKnownTo(
  core: Core,
  audience: Audience,
  agent?: string,
): Promise<TriggerSheet[]> {
  const sheets = await triggerSheets(core, {
    agents: agent === undefined ? undefined : await withPersonalAgents(core, [agent]),
  });
  return sheets.filter(({ home }) => mayKnowOf(audience, home));
}

/** Its runs that have not ended, oldest first, as far as `isKnown` lets the reader learn of them. */
export async function openRunsOf(
  core: Core,
  { name }: TriggerSheet,
  isKnown: (home: Home) => boolean,
  limit: number,
): Promise<{ runs: TaskSheet[]; total: number }> {
  const { db } = core.store;
  const set = isOpenAmong({ trigger: name });
  const known = (await taskGroups(db, set)).filter(({ oldest }) =>
    isKnown(homeOfTask(core.rulebook, oldest)),
  );
  return {
    runs: await sheetsOfTasks(core, await tasksInGroups(db, set, known, limit)),
    total: countOf(known),
  };
}

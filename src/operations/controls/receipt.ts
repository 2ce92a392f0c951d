import { type Audience, type Home, mayKnowOf } from '../../audience/audience.ts';
import { entryName, userOf } from '../../config/agent-names.ts';
import { isUnclaimed } from '../../rules/calls/call.ts';
import {
  type Controllable,
  controllableAgent,
  controllableEnvironment,
  controllableTask,
  everything,
} from '../../rules/controls.ts';
import { countOf, type Group } from '../../rules/groups.ts';
import { type Hold, holdOn } from '../../rules/holds.ts';
import { isActive, isCancellable, type Task } from '../../rules/tasks/task.ts';
import { allHolds } from '../../store/agent-state.ts';
import { openAt, type TaskSet, taskGroups, tasksInGroups, unsettledAmong } from '../../store/task-groups.ts';
import { findTask, isOpenAmong } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { ownersOf } from '../credentials/revocable.ts';
import { type Closing, type CountedCalls, closedBy, countedCalls } from '../sheets/call-groups.ts';
import { asTheyStand, homeOfTask, sheetsOfTasks, type TaskSheet } from '../sheets/task.ts';
import { mayKnowOfAgent } from '../sheets/work.ts';
import { type TriggerSheet, triggerSheets, triggersKnownTo } from '../triggers/sheet.ts';
import type { Reach } from './target.ts';

const MOST_NAMED = 8;

/** What a control did. */
export interface Effect {
  reach: Reach;
  /** False when it was already so. */
  changed: boolean;
  cancelled?: Closing;
}

/** A few tasks, and how many there are in all. */
interface SomeTasks {
  first: TaskSheet[];
  count: number;
}

/**
 * How a control's target stands now, read back from what the rules read. Whatever the audience may not know of
 * is left out and uncounted.
 */
export interface Outlook {
  changed: boolean;
  target: Controllable;
  agent: Controllable | undefined;
  /** The task that was named. */
  task: TaskSheet | undefined;
  /** What stops a part of it: holds on agents and credentials, and tasks with a hold of their own. */
  holdsWithin: Hold[];
  heldTasks: SomeTasks;
}

/** The same after a stop, with what that covered. */
export interface Receipt extends Outlook, CountedCalls {
  tasks: SomeTasks;
  /** How many of those have yet to end. */
  unended: number;
  closed: number;
  /** What may start more of the same work, the next to run first. */
  triggers: TriggerSheet[];
}

export const outlookFor = async (core: Core, audience: Audience, effect: Effect): Promise<Outlook> =>
  (await look(core, audience, effect)).outlook;

export async function receiptFor(core: Core, audience: Audience, effect: Effect): Promise<Receipt> {
  const { reach, cancelled } = effect;
  const { outlook, set, tasks, isKnown, knownTasks } = await look(core, audience, effect);
  const agents = reach.tasks.agents ?? reach.owned.agents;
  const covered = {
    agents: reach.tasks.agents,
    tasks: reach.tasks.refs,
    environment: reach.tasks.environment,
  };
  const isKnownCall = ({ task, home }: { task: string | null; home: Home }) => isKnown(task, home);
  const [counted, closed, unended, named, triggers] = await Promise.all([
    countedCalls(core, covered, isKnownCall),
    cancelled ? closedBy(core, cancelled, { ...covered, agents }, isKnownCall) : 0,
    cancelled ? knownTasks(unsettledAmong(set, agents)) : tasks,
    someOf(core, set, tasks),
    triggersBehind(core, audience, reach),
  ]);
  const { target } = outlook;
  const hasWork =
    counted.calls.some(isUnclaimed) || (!cancelled && tasks.some(({ oldest }) => isCancellable(oldest)));
  return {
    ...outlook,
    ...counted,
    target: target.kind === 'agent' ? { ...target, cancellable: hasWork } : target,
    tasks: named,
    unended: countOf(unended),
    closed,
    triggers,
  };
}

async function look(core: Core, audience: Audience, { reach, changed, cancelled }: Effect) {
  const { rulebook, store } = core;
  const { kind } = reach.target;
  const [agent] = reach.owned.agents;
  const [holds, stored] = await Promise.all([
    allHolds(store.db),
    reach.task && findTask(store.db, { ref: reach.task.ref }),
  ]);
  const [row] = stored ? await asTheyStand(core, [stored]) : [];
  // Whoever named a task has shown that they know of it.
  const isKnown = (task: string | null, home: Home) =>
    (kind === 'task' && task === row?.ref && row.label.level !== 'private') || mayKnowOf(audience, home);
  const knownTasks = async (among: TaskSet) =>
    (await taskGroups(store.db, among)).filter(({ oldest }) =>
      isKnown(oldest.ref, homeOfTask(rulebook, oldest)),
    );
  const set = cancelled ? openAt(cancelled.at, reach.tasks) : isOpenAmong(reach.tasks);
  const tasks = await knownTasks(set);

  const ofAgent = agent === undefined ? undefined : controllableAgent(holds, agent);
  const ofRow = row && (kind === 'task' ? controllableTask : controllableEnvironment)(holds, row);
  const narrow = holds.filter(({ scope }) => scope === 'task' || (scope === 'environment' && !row));
  function isWithin({ scope, target }: Hold): boolean {
    if (scope === 'credential')
      return (
        agent === undefined ||
        ownersOf(rulebook, { kind: scope, name: target }).agents.includes(entryName(agent))
      );
    if (scope !== 'agent') return false;
    if (userOf(target) === undefined) return agent === undefined;
    const isCovered = agent === undefined || (kind === 'agent' && agent === entryName(target));
    return isCovered && mayKnowOfAgent(rulebook, audience, target);
  }
  const isHeld = ({ oldest: task }: Group<Task>) =>
    kind !== 'task' && !cancelled && isActive(task) && holdOn(narrow, { agent: task.agent, task });
  const outlook: Outlook = {
    changed,
    target: ofRow ?? ofAgent ?? everything(holds),
    agent: ofAgent,
    task: row && kind === 'task' ? (await sheetsOfTasks(core, [row]))[0] : undefined,
    holdsWithin: holds.filter(isWithin),
    heldTasks: await someOf(core, set, tasks.filter(isHeld)),
  };
  return { outlook, set, tasks, isKnown, knownTasks };
}

const someOf = async (core: Core, set: TaskSet, groups: Group<Task>[]): Promise<SomeTasks> => ({
  first: await sheetsOfTasks(core, await tasksInGroups(core.store.db, set, groups, MOST_NAMED)),
  count: countOf(groups),
});

async function triggersBehind(
  core: Core,
  audience: Audience,
  { target, task }: Reach,
): Promise<TriggerSheet[]> {
  if (target.kind === 'agent') return triggersKnownTo(core, audience, target.name);
  return target.kind === 'task' && task?.trigger ? triggerSheets(core, { names: [task.trigger] }) : [];
}

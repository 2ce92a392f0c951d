import { type Audience, mayKnowOf } from '../../audience/audience.ts';
import { type CallHead, isUnclaimed } from '../../rules/calls/call.ts';
import {
  type Controllable,
  controllableAgent,
  controllableEnvironment,
  controllableTask,
  everything,
  isCancellable,
} from '../../rules/controls.ts';
import { type Hold, holdOn } from '../../rules/holds.ts';
import { hasEnded, isActive, type Task } from '../../rules/tasks/task.ts';
import { allHolds } from '../../store/agent-state.ts';
import { openCalls } from '../../store/calls.ts';
import { findTask, openTasks } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { ownersOf } from '../credentials/revocable.ts';
import { type CallOutline, outlineOfCall } from '../sheets/call.ts';
import { homeOfTask, sheetsOfTasks, type TaskSheet } from '../sheets/task.ts';
import { type TriggerSheet, triggerSheets, triggersKnownTo } from '../triggers/sheet.ts';
import type { Reach } from './target.ts';

const MOST_NAMED = 8;

/** What a control did. */
export interface Effect {
  reach: Reach;
  /** False when it was already so. */
  changed: boolean;
  /** The tasks that it cancelled, and the approvals that it closed. */
  tasks?: Task[];
  closed?: CallHead[];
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
export interface Receipt extends Outlook {
  tasks: SomeTasks;
  /** How many of those have yet to end. */
  unended: number;
  closed: number;
  calls: CallOutline[];
  /** What may start more of the same work, the next to run first. */
  triggers: TriggerSheet[];
}

export const outlookFor = async (core: Core, audience: Audience, effect: Effect): Promise<Outlook> =>
  (await look(core, audience, effect)).outlook;

export async function receiptFor(core: Core, audience: Audience, effect: Effect): Promise<Receipt> {
  const { reach } = effect;
  const { outlook, covered, tasks, isNamed } = await look(core, audience, effect);
  const known = (calls: CallHead[]) =>
    calls
      .map((call) => outlineOfCall(core.rulebook, call))
      .filter(({ task, home }) => isNamed(task) || mayKnowOf(audience, home));
  const filter = reach.task ? { tasks: covered.map(({ ref }) => ref) } : { agents: reach.tasks.agents };
  const calls = known(await openCalls(core.store.db, filter));
  const { target } = outlook;
  const cancellable =
    target.kind === 'agent' ? tasks.some(isCancellable) || calls.some(isUnclaimed) : target.cancellable;
  return {
    ...outlook,
    target: { ...target, cancellable },
    tasks: await someOf(core, tasks),
    unended: tasks.filter((task) => !hasEnded(task)).length,
    closed: known(effect.closed ?? []).length,
    calls,
    triggers: await triggersBehind(core, audience, reach),
  };
}

async function look(core: Core, audience: Audience, effect: Effect) {
  const { rulebook, store } = core;
  const { reach, changed } = effect;
  const { kind } = reach.target;
  const [agent] = reach.owned.agents;
  const [holds, row, covered] = await Promise.all([
    allHolds(store.db),
    reach.task && findTask(store.db, { ref: reach.task.ref }),
    effect.tasks ?? openTasks(store.db, reach.tasks),
  ]);
  // Whoever named a task has shown that they know of it.
  const isNamed = (ref: string | null) =>
    kind === 'task' && ref === row?.ref && row.label.level !== 'private';
  const tasks = covered.filter((one) => isNamed(one.ref) || mayKnowOf(audience, homeOfTask(rulebook, one)));

  const ofAgent = agent === undefined ? undefined : controllableAgent(holds, agent);
  const ofRow = row && (kind === 'task' ? controllableTask : controllableEnvironment)(holds, row);
  const narrow = holds.filter(({ scope }) => scope === 'task' || (scope === 'environment' && !row));
  const isWithin = ({ scope, target }: Hold) =>
    agent === undefined
      ? scope === 'agent' || scope === 'credential'
      : scope === 'credential' && ownersOf(rulebook, { kind: scope, name: target }).agents.includes(agent);
  const isHeld = (task: Task) =>
    kind !== 'task' && isActive(task) && holdOn(narrow, { agent: task.agent, task });
  const outlook: Outlook = {
    changed,
    target: ofRow ?? ofAgent ?? everything(holds),
    agent: ofAgent,
    task: row && kind === 'task' ? (await sheetsOfTasks(core, [row]))[0] : undefined,
    holdsWithin: holds.filter(isWithin),
    heldTasks: await someOf(core, tasks.filter(isHeld)),
  };
  return { outlook, covered, tasks, isNamed };
}

const someOf = async (core: Core, tasks: Task[]): Promise<SomeTasks> => ({
  first: await sheetsOfTasks(core, tasks.slice(0, MOST_NAMED)),
  count: tasks.length,
});

async function triggersBehind(
  core: Core,
  audience: Audience,
  { target, task }: Reach,
): Promise<TriggerSheet[]> {
  if (target.kind === 'agent') return triggersKnownTo(core, audience, target.name);
  return target.kind === 'task' && task?.trigger ? triggerSheets(core, { names: [task.trigger] }) : [];
}

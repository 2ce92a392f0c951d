import { type Audience, mayKnowOf } from '../../audience/audience.ts';
import type { CallHead } from '../../rules/calls/call.ts';
import { covers, describeHold } from '../../rules/holds.ts';
import type { Task } from '../../rules/tasks/task.ts';
import { openCalls } from '../../store/calls.ts';
import { allHolds } from '../../store/standing.ts';
import { openTasks } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { type CallOutline, outlineOfCall } from '../sheets/call.ts';
import { homeOfTask, sheetsOfTasks, type TaskSheet } from '../sheets/task.ts';
import { type TriggerSheet, triggerSheets, triggersKnownTo } from '../triggers/sheet.ts';
import type { Reach, Target } from './target.ts';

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

/** The same for an audience, with all that it may not know of left out and uncounted. */
export interface Receipt {
  target: Target;
  agent: string | undefined;
  changed: boolean;
  /** A few of the tasks that it covers, those with a pause of their own first. */
  tasks: TaskSheet[];
  taskCount: number;
  closed: number;
  /** The open calls that it covers. */
  calls: CallOutline[];
  /** What else holds the target, each in words. */
  holds: string[];
  /** What may start more of the same work, the next to run first. */
  triggers: TriggerSheet[];
}

export async function receiptFor(core: Core, audience: Audience, effect: Effect): Promise<Receipt> {
  const { rulebook, store } = core;
  const { target, owned, tasks: filter, task } = effect.reach;
  const [agent] = owned.agents;
  const covered = effect.tasks ?? (await openTasks(store.db, filter));
  // Whoever named a task has shown that they know of it.
  const named = (ref: string | null) =>
    target.kind === 'task' && ref === target.name && task?.label.level !== 'private';
  const tasks = covered.filter((one) => named(one.ref) || mayKnowOf(audience, homeOfTask(rulebook, one)));
  const known = (calls: CallHead[]) =>
    calls
      .map((call) => outlineOfCall(rulebook, call))
      .filter((call) => named(call.task) || mayKnowOf(audience, call.home));

  const open = await openCalls(
    store.db,
    task ? { tasks: covered.map(({ ref }) => ref) } : { agents: filter.agents },
  );
  const all = await allHolds(store.db);
  const held = new Set(all.map((hold) => hold.target));
  const first = tasks
    .toSorted((one, other) => Number(held.has(other.ref)) - Number(held.has(one.ref)))
    .slice(0, MOST_NAMED);
  const holds = all.filter((hold) =>
    agent === undefined ? hold.scope === 'agent' : covers(hold, { agent, task }),
  );
  return {
    target,
    agent,
    changed: effect.changed,
    tasks: await sheetsOfTasks(core, first),
    taskCount: tasks.length,
    closed: known(effect.closed ?? []).length,
    calls: known(open),
    holds: holds.map(describeHold),
    triggers: await triggersBehind(core, audience, effect.reach),
  };
}

async function triggersBehind(
  core: Core,
  audience: Audience,
  { target, task }: Reach,
): Promise<TriggerSheet[]> {
  if (target.kind === 'agent') return triggersKnownTo(core, audience, target.name);
  return target.kind === 'task' && task?.trigger ? triggerSheets(core, { names: [task.trigger] }) : [];
}

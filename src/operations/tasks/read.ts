import type { LedgerEvent } from '../../rules/changes.ts';
import { cutoffOver } from '../../rules/cutoffs.ts';
import type { Caller } from '../../rules/facts.ts';
import { EVERY_AGENT, type Hold, holdOn } from '../../rules/holds.ts';
import { durationsOf } from '../../rules/tasks/durations.ts';
import { conditionOf, recordOf } from '../../rules/tasks/record.ts';
import { ENDED, type StoredState, type Task } from '../../rules/tasks/task.ts';
import { TRANSITIONS } from '../../rules/tasks/transition.ts';
import { activityOf } from '../../store/calls.ts';
import type { Db } from '../../store/database/index.ts';
import { endedTasks, findTask, openTasks, readyTasks } from '../../store/tasks.ts';
import { found } from '../../wire/problems.ts';
import type { TaskQuery, TaskRecord, TaskState } from '../../wire/tasks.ts';
import { admitted } from '../authenticate.ts';
import { lookUp, lookUpTask } from '../commit/lookups.ts';
import type { Core } from '../core/core.ts';
import { topics, type Wait } from '../core/signals.ts';
import { queueOf } from '../queues.ts';
import { withCutoffs } from './change.ts';
import { historyOfTask, latestEvents } from './history.ts';

const MOST_LISTED = 100;
const MOST_EVENTS = 1_000;

/** The agent's state is read first, so a cutoff that it no longer has is written to the task. */
export async function lookAtTask(core: Core, caller: Caller, taskId: string) {
  const agentState = await admitted(core, caller);
  const stored = found(await lookUpTask(core, caller.agent, taskId), 'task');
  const [task = stored] = cutoffOver(stored, agentState.cutoffs)
    ? await lookUp(core, caller.agent, `cut off ${taskId}`, () =>
        withCutoffs(core, [stored], agentState.cutoffs),
      )
    : [];
  return { agentState, task };
}

export async function readTask(core: Core, caller: Caller, taskId: string): Promise<TaskRecord> {
  const { agentState, task } = await lookAtTask(core, caller, taskId);
  const { holds } = agentState;
  const durations = durationsOf(await historyOfTask(core.store.db, task.ref), core.store.now());
  return { ...(await recordOfTask(core, task, holds)), durations };
}

/** The latest events, oldest first. */
export async function readTaskEvents(core: Core, caller: Caller, taskId: string): Promise<LedgerEvent[]> {
  await admitted(core, caller);
  const task = found(await findTask(core.store.db, { agent: caller.agent, taskId }), 'task');
  const { db } = core.store;
  return (await latestEvents(db, task.ref, await historyOfTask(db, task.ref), MOST_EVENTS)).reverse();
}

/** With a wait, holds until there is one. */
export function listTasks(
  core: Core,
  caller: Caller,
  { state, environment }: TaskQuery,
  wait?: Wait,
): Promise<TaskRecord[]> {
  const { agent } = caller;
  const { db } = core.store;
  const read = async () => {
    const { holds } = await admitted(core, caller);
    if (state === 'ready')
      return holdOn(holds, { agent })
        ? []
        : recordsOf(core, await readyTasks(db, agent, environment, MOST_LISTED), holds);
    return (await recordsOf(core, await candidates(db, agent, state), holds))
      .filter((task) => !state || task.state === state)
      .slice(0, MOST_LISTED);
  };
  const watched = [topics.ready(agent), topics.holds(agent), topics.holds(EVERY_AGENT)];
  const queued = () =>
    core.queues.read(queueOf.requests(agent), JSON.stringify([caller.key, state, environment]), read);
  return core.signals.until(watched, wait, queued, (tasks) => tasks.length > 0);
}

const isStored = (state: string): state is StoredState => Object.hasOwn(TRANSITIONS, state);

/** The tasks that may show as being in this state. A hold or a call gives a task another than the stored one. */
function candidates(db: Db, agent: string, state: TaskState | undefined): Promise<Task[]> {
  const agents = [agent];
  if (state === undefined) return openTasks(db, { agents }).limit(MOST_LISTED);
  if (!isStored(state)) return openTasks(db, { agents });
  return ENDED.includes(state)
    ? endedTasks(db, { agents, state }, MOST_LISTED)
    : openTasks(db, { agents, state });
}

async function recordsOf(core: Core, tasks: Task[], holds: Hold[]): Promise<TaskRecord[]> {
  const activity = await activityOf(
    core.store.db,
    tasks.map(({ ref }) => ref),
  );
  return tasks.map((task) =>
    recordOf(task, conditionOf(core.rulebook, task, holds, activity.get(task.ref) ?? {})),
  );
}

export async function recordOfTask(core: Core, task: Task, holds: Hold[]): Promise<TaskRecord> {
  const activity = await lookUp(core, task.agent, `activity ${task.ref}`, (db) => activityOf(db, [task.ref]));
  return recordOf(task, conditionOf(core.rulebook, task, holds, activity.get(task.ref) ?? {}));
}

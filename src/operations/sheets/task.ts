import type { Home } from '../../audience/audience.ts';
import { narrowest } from '../../audience/label.ts';
import { Written } from '../../audience/written.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { ADMIN_KEY, type LedgerEvent } from '../../rules/changes.ts';
import { type Controllable, controllableTask } from '../../rules/controls.ts';
import type { Hold } from '../../rules/holds.ts';
import { insidersOf, keepersOf } from '../../rules/rights.ts';
import { durationsOf } from '../../rules/tasks/durations.ts';
import { type Activity, type Condition, conditionOf } from '../../rules/tasks/record.ts';
import {
  hasCard,
  hasEnded,
  hasResultPost,
  isActive,
  needsPerson,
  type Task,
} from '../../rules/tasks/task.ts';
import { allHolds } from '../../store/agent-state.ts';
import { activityOf, REPORTED } from '../../store/calls.ts';
import { cutoffsOf } from '../../store/cutoffs.ts';
import { toolNamesOf } from '../../store/history.ts';
import { refsOf } from '../../store/sql.ts';
import { findTask, openTasksWithId } from '../../store/tasks.ts';
import type { Durations, IntentTerms } from '../../wire/tasks.ts';
import type { Core } from '../core/core.ts';
import { withCutoffs } from '../tasks/change.ts';
import { historyOfTask, latestEvents } from '../tasks/history.ts';
import { type CallGroup, callGroups } from './call-groups.ts';

/** A task as chat gets it: whatever was written is labelled, and the rest is safe for anyone. */
export interface TaskSheet
  extends Condition,
    Pick<Task, 'ref' | 'agent' | 'owner' | 'requester' | 'origin' | 'trigger' | 'createdAt'> {
  /** How it would be but for its holds. */
  unheld: Condition;
  controllable: Controllable;
  home: Home;
  insiders: string[];
  active: boolean;
  ended: boolean;
  hasCard: boolean;
  hasResultPost: boolean;
  /** What it needs of a person now, and how many times it has needed one. */
  needs: 'reconciling' | 'attempts' | 'checking' | undefined;
  alerts: number;
  /** Who may record the outcome of one of its writes in doubt. */
  recorders: string[];
  id: Written;
  intent: Written<IntentTerms>;
  environment: Written | undefined;
  step: Written | undefined;
  summary: Written | undefined;
}

const NEEDS = { reconciliation_required: 'reconciling', planned: 'attempts', verifying: 'checking' } as const;

export function homeOfTask(rulebook: Rulebook, { agent, owner, label, channel }: Task): Home {
  return { label, channel, keepers: [...keepersOf(rulebook, { agents: [agent], owner }), ADMIN_KEY] };
}

export function sheetOfTask(
  rulebook: Rulebook,
  task: Task,
  holds: Hold[],
  activity: Activity,
  recorders: string[],
): TaskSheet {
  const { ref, agent, owner, origin, trigger, createdAt, intent, execution } = task;
  const insiders = [...insidersOf(rulebook, agent, owner), ADMIN_KEY];
  const asked = narrowest(intent.label, task.label);
  const worked = narrowest(execution.label ?? asked, task.label);
  const { outcome, scope, sources, forbidden_tools, done_when } = intent;
  const written = (text: string | null | undefined, label = worked) =>
    text ? new Written(text, label, insiders) : undefined;
  return {
    ...{
      ...conditionOf(rulebook, task, holds, activity),
      ref,
      agent,
      owner,
      origin,
      trigger,
      createdAt,
      insiders,
    },
    requester: task.requester,
    unheld: conditionOf(rulebook, task, [], activity),
    controllable: controllableTask(holds, task),
    home: homeOfTask(rulebook, task),
    active: isActive(task),
    ended: hasEnded(task),
    hasCard: hasCard(task),
    hasResultPost: hasResultPost(task),
    needs: needsPerson(task) ? NEEDS[task.state as keyof typeof NEEDS] : undefined,
    recorders,
    alerts: execution.alerts ?? 0,
    id: new Written(task.taskId, asked, insiders),
    intent: new Written({ outcome, scope, sources, forbidden_tools, done_when }, asked, insiders),
    environment: written(task.environment, asked),
    step: written(execution.step?.step),
    summary: written(execution.finished?.summary),
  };
}

/** With what any stored cutoff has yet to do to them. */
export const asTheyStand = async (core: Core, tasks: Task[]): Promise<Task[]> =>
  withCutoffs(core, tasks, await cutoffsOf(core.store.db, [...new Set(tasks.map(({ agent }) => agent))]));

export async function sheetsOfTasks(core: Core, stored: Task[]): Promise<TaskSheet[]> {
  if (stored.length === 0) return [];
  const { db } = core.store;
  const [tasks, holds, activity] = await Promise.all([
    asTheyStand(core, stored),
    allHolds(db),
    activityOf(db, refsOf(stored)),
  ]);
  const sheets = tasks.map(async (task) => {
    const doubts = task.state === 'reconciliation_required' ? await doubtsOfTask(core, task.ref) : [];
    const recorders = doubts.flatMap((call) => call.recorders);
    return sheetOfTask(core.rulebook, task, holds, activity.get(task.ref) ?? {}, recorders);
  });
  return Promise.all(sheets);
}

export const doubtsOfTask = (core: Core, ref: string): Promise<CallGroup[]> =>
  callGroups(core, { tasks: [ref], states: REPORTED }, ({ inDoubt }) => inDoubt);

export async function taskSheet(core: Core, ref: string): Promise<TaskSheet | undefined> {
  const task = await findTask(core.store.db, { ref });
  return task && (await sheetsOfTasks(core, [task]))[0];
}

/** The task with that ref, and the open tasks to which their agents gave that id. */
export async function tasksCalled(core: Core, word: string): Promise<TaskSheet[]> {
  const byRef = await findTask(core.store.db, { ref: word.toLowerCase() });
  return sheetsOfTasks(core, byRef ? [byRef] : await openTasksWithId(core.store.db, word));
}

/** A page of the wanted events, newest first, each with its call's tool. They hold nothing that was written. */
export async function timelineOf(
  { store }: Core,
  ref: string,
  { skip, limit, isWanted }: { skip: number; limit: number; isWanted(event: LedgerEvent): boolean },
): Promise<{ events: (LedgerEvent & { tool: string | undefined })[]; durations: Durations }> {
  const history = await historyOfTask(store.db, ref);
  const events = (await latestEvents(store.db, ref, history, skip + limit, isWanted)).slice(skip);
  const tools = await toolNamesOf(
    store.db,
    events.flatMap(({ call }) => call ?? []),
  );
  return {
    events: events.map((event) => ({ ...event, tool: tools.get(event.call ?? '') ?? undefined })),
    durations: durationsOf(history, store.now()),
  };
}

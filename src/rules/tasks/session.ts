import { digestOf } from '../../policy/digest.ts';
import type { SessionDocument } from '../../wire/sessions.ts';
import { type Changes, SIGNOFF } from '../changes.ts';
import type { AgentState, Caller } from '../facts.ts';
import { create } from './create.ts';
import type { Session, Task } from './task.ts';
import { cutOffCalls, endOfGrants, including, move, type TaskFacts } from './transition.ts';

/** Longer than a lunch, and short enough that a coding agent which never says goodbye leaves no grant overnight. */
const QUIET_HOURS = 2;
const QUIET_MS = QUIET_HOURS * 3_600_000;

/** A session that goes on after its task has ended gets another. Their ids are this and a count, which sorts. */
export const sessionKey = ({ agent }: Caller, id: string): string =>
  `session-${digestOf([agent, id]).slice(0, 24)}`;

const COUNT_DIGITS = 6;
const taskIdOf = (key: string, count: number): string =>
  `${key}-${String(count).padStart(COUNT_DIGITS, '0')}`;

export const isSameSession = (one = '', other = ''): boolean =>
  one.slice(0, -COUNT_DIGITS) === other.slice(0, -COUNT_DIGITS);

export const taskIdsOf = (key: string): [first: string, last: string] => [
  taskIdOf(key, 1),
  taskIdOf(key, 10 ** COUNT_DIGITS - 1),
];

/** A cancelled session gets no other task, so it stays cancelled. */
export const needsNewTask = (latest: Task | undefined): boolean => !latest || latest.state === 'succeeded';

const LONGEST_FOLDER = 70;

/** A long folder keeps its end, which tells it from the others. */
export function describeSession({ host, computer, folder }: Session): string {
  const shown = folder.length > LONGEST_FOLDER ? `…${folder.slice(-LONGEST_FOLDER).toWellFormed()}` : folder;
  return `${host} in ${shown}${computer ? ` on ${computer}` : ''}`;
}

/** It runs from the start, with no lease, and chat hears nothing of it. */
export function beginSession(
  agentState: AgentState,
  now: number,
  { ref, caller, latest }: { ref: string; caller: Caller; latest: Task | undefined },
  { id, ...stated }: SessionDocument,
): { task: Task; changes: Changes } {
  const session = { ...stated, folder: latest?.execution.session?.folder ?? stated.folder };
  const task_id = taskIdOf(sessionKey(caller, id), Number(latest?.taskId.slice(-COUNT_DIGITS) ?? 0) + 1);
  // The model still knows what made the last task private.
  const privately = latest?.label.level === 'private' && { owner: latest.label.person, channel: null };
  return create(agentState, now, {
    ref,
    request: { task_id, outcome: describeSession(session), notify: 'none', ...privately },
    origin: 'session',
    actor: caller.agent,
    session: { place: session, deadline: now + QUIET_MS },
  });
}

/** Its grants go whatever happens. A paused session stays, or ending it would lift the pause. */
export function endSession(facts: TaskFacts, actor: string, because: string): TaskFacts {
  const { agentState, task, now } = facts;
  if (task.state !== 'running') return facts;
  const closed = cutOffCalls(facts, { kind: 'close', by: actor, because });
  if (agentState.holds.some(({ scope, target }) => scope === 'task' && target === task.ref))
    return including(lookAgainAt(closed, now + QUIET_MS), endOfGrants(facts));
  return move(closed, { actor, to: 'succeeded', execution: { because } });
}

export const mayBeQuiet = ({ origin, state, deadline }: Task, now: number): boolean =>
  origin === 'session' && state === 'running' && deadline !== null && deadline <= now;

/** Calls do not write to their session's row, so only at its deadline is the last of them looked for. */
export function endIfQuiet(facts: TaskFacts): TaskFacts {
  const { task, calls, lastCallAt, now } = facts;
  if (!mayBeQuiet(task, now)) return facts;
  const activeAt = calls.some(({ state }) => state === 'pending') ? now : (lastCallAt ?? task.createdAt);
  if (now < activeAt + QUIET_MS) return lookAgainAt(facts, activeAt + QUIET_MS);
  return endSession(facts, SIGNOFF, `The session made no call for ${QUIET_HOURS} hours`);
}

function lookAgainAt(facts: TaskFacts, deadline: number): TaskFacts {
  const task = { ...facts.task, version: facts.task.version + 1, deadline };
  return including({ ...facts, task }, { tasks: [task] });
}

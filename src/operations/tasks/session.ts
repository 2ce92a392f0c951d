import { shareOf } from '../../config/schema/share.ts';
import { admit, type Caller } from '../../rules/facts.ts';
import { refuseIfHeld } from '../../rules/holds.ts';
import { pastShare } from '../../rules/shares.ts';
import { beginSession, endSession, needsNewTask, sessionKey, taskIdsOf } from '../../rules/tasks/session.ts';
import type { Task } from '../../rules/tasks/task.ts';
import { countOpenTasks, lastTaskBetween } from '../../store/tasks.ts';
import { found, Problem } from '../../wire/problems.ts';
import type { SessionDocument } from '../../wire/sessions.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import { lookUp } from '../commit/lookups.ts';
import type { Core } from '../core/core.ts';
import { changeTask } from './change.ts';
import { newTaskRef } from './create.ts';

const latestTask = (core: Core, agent: string, key: string): Promise<Task | undefined> =>
  lookUp(core, agent, `session ${key}`, (db) => lastTaskBetween(db, agent, taskIdsOf(key)));

/** Does some work in the session's task, which it begins if need be. `work` must change nothing if that has ended. */
export async function inSession<T>(
  core: Core,
  caller: Caller,
  session: SessionDocument,
  work: (taskId: string) => Promise<T>,
): Promise<T> {
  const key = sessionKey(caller, session.id);
  const known = core.cache.sessions.get(key) ?? (await latestTask(core, caller.agent, key))?.taskId;
  if (known !== undefined) {
    core.cache.sessions.set(key, known);
    try {
      return await work(known);
    } catch (error) {
      // A database that has gone back in time may not have the task.
      if (!(error instanceof Problem && ['succeeded', 'not_found'].includes(error.code))) throw error;
    }
  }
  const { taskId } = await openSession(core, caller, session);
  core.cache.sessions.set(key, taskId);
  return work(taskId);
}

async function openSession(core: Core, caller: Caller, session: SessionDocument): Promise<Task> {
  const { agent } = caller;
  const load = async (tx: AgentTransaction) => ({
    ...(await tx.facts({ agent })),
    latest: await lastTaskBetween(tx.db, agent, taskIdsOf(sessionKey(caller, session.id))),
    sessions: await countOpenTasks(tx.db, { agents: [agent], origin: 'session' }),
  });
  const { task } = await commit(core, { agents: [agent], load }, ({ agentState, now, latest, sessions }) => {
    const share = shareOf(admit(agentState, caller), 'open_tasks');
    if (latest && !needsNewTask(latest)) return { task: latest, changes: {} };
    refuseIfHeld(agentState.holds, { agent });
    if (sessions >= share) throw pastShare(agent, 'open_tasks', share);
    return beginSession(agentState, now, { ref: newTaskRef(), caller, latest }, session);
  });
  return task;
}

/** The coding agent says that the session is over. Returns its task's id. */
export async function closeSession(core: Core, caller: Caller, id: string): Promise<string> {
  const { agent } = caller;
  const { taskId } = found(await latestTask(core, agent, sessionKey(caller, id)), 'session');
  await changeTask(core, { agent, taskId }, (facts) => {
    admit(facts.agentState, caller);
    return endSession(facts, agent, 'The session ended');
  });
  return taskId;
}

import { shareOf } from '../../config/schema/share.ts';
import type { Call } from '../../rules/calls/call.ts';
import type { Task } from '../../rules/tasks/task.ts';
import { countOpenCalls } from '../../store/agent-state.ts';
import { findCall } from '../../store/calls.ts';
import type { Db } from '../../store/database/index.ts';
import { findTask } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { queueOf } from '../queues.ts';

const AFTER_SHORT_READS = -1;

/** A short read for an agent. `name` says what is read, so that those who wait for the same share one read. */
export const lookUp = <T>(
  { queues, store }: Core,
  agent: string,
  name: string,
  read: (db: Db) => Promise<T>,
) => queues.read(queueOf.lookups(agent), name, () => read(store.db));

export const lookUpTask = (core: Core, agent: string, taskId: string): Promise<Task | undefined> =>
  lookUp(core, agent, `task ${taskId}`, (db) => findTask(db, { agent, taskId }));

/** A large call would hold up the batch, so it is read alone in its agent's queue. */
export async function lookUpCall({ queues, store }: Core, ref: string): Promise<Call | undefined> {
  const call = await store.call(ref);
  if (!call || 'ref' in call) return call;
  return queues.add(queueOf.lookups(call.agent), () => findCall(store.db, ref), AFTER_SHORT_READS);
}

/** Undefined when the estimate will do. */
export function recountOpenCalls(core: Core, agent: string): Promise<void> | undefined {
  const { cache, store, rulebook } = core;
  if (!cache.open.needsRecount(agent, shareOf(rulebook.agent(agent), 'open_calls'), store.now())) return;
  return lookUp(core, agent, 'open calls', async (db) =>
    cache.open.counted(agent, await countOpenCalls(db, agent), store.now()),
  );
}

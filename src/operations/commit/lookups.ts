import { shareOf } from '../../config/schema/share.ts';
import type { Call } from '../../rules/calls/call.ts';
import type { Cutoff } from '../../rules/cutoffs.ts';
import type { Task } from '../../rules/tasks/task.ts';
import { countCalls } from '../../store/call-groups.ts';
import { findCall } from '../../store/calls.ts';
import { cutoffsOf } from '../../store/cutoffs.ts';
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

/**
 * The stored call, with any cutoffs that have yet to be written to it. One that is large or has those would hold
 * up the batch, so it is read alone in its agent's queue.
 */
export async function lookUpCall(
  { queues, store }: Core,
  ref: string,
): Promise<{ call: Call | undefined; cutoffs?: Cutoff[] }> {
  const call = await store.call(ref);
  if (!call || 'ref' in call) return { call };
  // In this order, a cutoff that is no longer there has been written to the call.
  const read = async () => ({
    cutoffs: await cutoffsOf(store.db, [call.agent]),
    call: await findCall(store.db, ref),
  });
  return queues.add(queueOf.lookups(call.agent), read, AFTER_SHORT_READS);
}

/** Undefined when the estimate will do. */
export function recountOpenCalls(core: Core, agent: string): Promise<void> | undefined {
  const { cache, store, rulebook } = core;
  if (!cache.open.needsRecount(agent, shareOf(rulebook.agent(agent), 'open_calls'), store.now())) return;
  return lookUp(core, agent, 'open calls', async (db) =>
    cache.open.counted(agent, await countCalls(db, { agents: [agent] }), store.now()),
  );
}

import type { Call } from '../../rules/calls/call.ts';
import type { Facts } from '../../rules/standing.ts';
import { findCall } from '../../store/calls.ts';
import { findTask } from '../../store/tasks.ts';
import type { Core } from './core.ts';
import { found } from './facts.ts';
import { recall } from './step.ts';
import { fenced, type Turn } from './turn.ts';

/** A turn about one call, for work that writes more than a step can. */
export async function fencedCall<T>(
  core: Core,
  ref: string,
  work: (call: Call, facts: Facts, turn: Turn) => Promise<T>,
): Promise<T> {
  const { agent, document } = found(await recall(core, ref), 'call');
  const taskId = document.task_id;
  return fenced(core, [agent], async (turn) => {
    const standing = await turn.standing(agent);
    const call = found(await findCall(turn.tx, ref), 'call');
    const task = taskId === undefined ? undefined : await findTask(turn.tx, { agent, taskId });
    return work(call, { standing, task, now: turn.now }, turn);
  });
}

import { type CallHead, isUnclaimed, isWrite } from '../calls/call.ts';
import { type Move, move } from '../calls/transition.ts';
import { type Changes, merge, SIGNOFF } from '../changes.ts';
import { redraw } from '../jobs.ts';
import type { Task } from '../tasks/task.ts';

/** The one reason for which an expired call cannot be said not to have run. */
export const ANSWER_LOST =
  'A backup was restored. If it was approved after the backup was made, it may have run';

/**
 * What a restore does to a call that was open at the backup. Anything may have happened to it since,
 * so it can no longer run, and it is never called cancelled.
 */
export function restoredCall(call: CallHead, now: number): Changes {
  const { changes } = move(call, { now, task: undefined }, { actor: SIGNOFF, ...fateOf(call) });
  return merge([
    changes,
    { jobs: call.task ? [{ kind: 'advance', subject: call.task, agent: call.agent }] : [] },
  ]);
}

function fateOf(call: CallHead): Omit<Move, 'actor'> {
  // Not `unknown`, whose decision reads `allow`: as far as the backup shows, nobody approved it.
  if (call.state === 'pending') return { to: 'expired', progress: { because: ANSWER_LOST } };
  const stopped = { stopped: true, checking: undefined };
  if (!isUnclaimed(call) && call.state !== 'running')
    return { event: 'restored', progress: call.state === 'unknown' ? stopped : {} };
  const because = 'A backup was restored, and it may have run since the backup was made';
  return { to: isWrite(call) ? 'unknown' : 'failed', progress: { ...stopped, because } };
}

/** Its lease has run out, as the first sweep will find, and its messages need buttons that work. */
export function restoredTask(task: Task): Changes {
  const { ref, agent, state, deadline, version, execution } = task;
  const leased = (state === 'running' || state === 'cancel_requested') && deadline !== null;
  const alert = execution.alerts ? [redraw('task-alert', `${ref}/${execution.alerts}`, agent)] : [];
  return {
    tasks: leased ? [{ ...task, version: version + 1, deadline: 0 }] : [],
    jobs: [redraw('task', ref, agent), ...alert],
  };
}

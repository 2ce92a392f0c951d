import { Problem } from '../../wire/problems.ts';
import { isActive, type Task } from './task.ts';

/** Refuses new work in a task that is being cancelled, has finished or waits to be reconciled. */
export function refuseIfStopped(task: Task | undefined): void {
  if (task && !isActive(task)) throw refusalOf(task);
}

export function refusalOf({ state, origin, execution }: Task): Problem {
  const code = state === 'cancel_requested' || execution.cancelledBy ? 'cancelled' : state;
  const because = execution.because ? ` ${execution.because}.` : '';
  if (origin === 'session' && code === 'cancelled')
    return new Problem(
      code,
      `${execution.cancelledBy ?? 'Someone'} cancelled this session. Stop, and tell the user.`,
    );
  return new Problem(code, `The task’s state is ${state}.${because}`);
}

/** Returns when the lease ends. A stale worker can write nothing. */
export function requireLease(
  { state, deadline, execution }: Task,
  lease: string | undefined,
  now: number,
): number {
  if (lease === undefined) throw new Problem('stale_lease', 'Work in a task must carry the task’s lease.');
  if (state === 'running' && lease === execution.lease && deadline !== null && now < deadline)
    return deadline;
  throw new Problem('stale_lease', 'This lease has ended. Stop, or take the task’s lease again.');
}

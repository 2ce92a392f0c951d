import { narrowest } from '../../audience/label.ts';
import { digestOf } from '../../policy/digest.ts';
import { Problem } from '../../wire/problems.ts';
import type { FinishRequest, HeartbeatRequest, LeaseRequest } from '../../wire/tasks.ts';
import { type CallHead, isInDoubt, isInFlight, isUnclaimed, kindOf } from '../calls/call.ts';
import { writingLabel } from '../facts.ts';
import { covers, lift, refuseIfHeld } from '../holds.ts';
import { refusalOf, refuseIfStopped, requireLease } from './lease.ts';
import type { Execution, Task } from './task.ts';
import { cutOffCalls, including, move, type TaskFacts } from './transition.ts';

/** Gives a ready task to a worker. */
export function acquire(facts: TaskFacts, request: LeaseRequest, lease: string, leaseMs: number): TaskFacts {
  const { agentState, task, now } = facts;
  const { agent, environment, execution } = task;
  refuseIfStopped(task);
  if (request.environment !== undefined && environment !== null && request.environment !== environment) {
    throw new Problem(
      'wrong_environment',
      'The task is bound to another environment. Only a person moves it.',
    );
  }
  // A worker that names the environment shows that it is back. That lifts nothing that a person placed.
  const ended = agentState.holds.filter(
    (hold) => hold.kind === 'silence' && hold.target === request.environment && covers(hold, { agent, task }),
  );
  refuseIfHeld(
    agentState.holds.filter((hold) => !ended.includes(hold)),
    { agent, task },
  );
  if (task.state === 'running') throw new Problem('leased', 'Another worker holds the task’s lease.');
  if (task.state !== 'ready') throw refusalOf(task);

  const attempt = execution.attempt + 1;
  return move(including(facts, ...ended.map((hold) => lift(hold, agent, now, agentState.namingKey))), {
    actor: agent,
    to: 'running',
    data: { attempt },
    task: { deadline: now + leaseMs },
    execution: { lease, attempt, toldSinceLease: undefined },
  });
}

/** The task's next version, or undefined if it has stopped and there is only that to tell the worker. */
export function heartbeat(
  facts: Pick<TaskFacts, 'agentState' | 'task' | 'calls' | 'now'>,
  request: HeartbeatRequest,
  leaseMs: number,
): Task | undefined {
  const { task, calls, now } = facts;
  const { lease, step, snapshot } = request;
  const isOwn = lease === task.execution.lease;
  const windingDown = isOwn && task.state === 'cancel_requested' && task.deadline !== null;
  if (isOwn && !windingDown && task.state !== 'running') return undefined;
  if (!windingDown) requireLease(task, lease, now);

  const execution: Execution = { ...task.execution };
  if (step !== undefined) {
    Object.assign(execution, { step: { step, snapshot }, label: labelOfWork(facts) });
    if (!calls.some((call) => isInFlight(call) || isInDoubt(call))) execution.verifiedStep = execution.step;
  }
  return { ...task, version: task.version + 1, deadline: now + leaseMs, execution };
}

/** Hands the task back, as a worker may while it waits for a person. That costs no attempt. */
export function release(facts: TaskFacts, lease: string): TaskFacts {
  const { task, calls, now } = facts;
  refuseIfStopped(task);
  requireLease(task, lease, now);
  if (calls.some(isWorkersOwn))
    throw new Problem('in_flight', 'Report the result of each claimed call first.');
  return move(facts, { actor: task.agent, to: 'ready', execution: { lease: undefined } });
}

/** Ends the work and starts verification. */
export function finish(facts: TaskFacts, request: FinishRequest): TaskFacts {
  const { task, now } = facts;
  const { lease, outcome = 'succeeded', summary, outputs } = request;
  const finished = { outcome, summary, outputs };
  if (lease === task.execution.lease && digestOf(task.execution.finished) === digestOf(finished))
    return facts;
  refuseIfStopped(task);
  requireLease(task, lease, now);

  // Finishing closes open approvals, which a pause leaves answerable.
  if (facts.calls.some(isUnclaimed)) refuseIfHeld(facts.agentState.holds, { agent: task.agent, task });

  const verifying = move(facts, {
    actor: task.agent,
    to: 'verifying',
    data: { outcome, evidence: digestOf(finished) },
    execution: { finished, label: labelOfWork(facts) },
  });
  // An agent need not wait for a hand-off, and the person still has it to do.
  const terms = { kind: 'close' as const, by: task.agent, because: 'The task finished without it' };
  return cutOffCalls(verifying, terms, (call) => kindOf(call) === 'handoff');
}

/** A call that only the task's worker can report on. */
export const isWorkersOwn = ({ state, terms }: CallHead): boolean =>
  state === 'running' && terms.runBy === 'agent';

function labelOfWork({ agentState, task }: Pick<TaskFacts, 'agentState' | 'task'>) {
  const label = writingLabel(agentState, task);
  return task.execution.label ? narrowest(task.execution.label, label) : label;
}

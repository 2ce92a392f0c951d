import { type CallHead, deadlineOf, isOpen, isWhole } from '../rules/calls/call.ts';
import type { LedgerEvent } from '../rules/changes.ts';
import type { Job } from '../rules/jobs.ts';

/** One guarded write: a call's next version with its events and jobs. Without a call, it has no guard. */
export interface Step {
  call?: CallHead | undefined;
  /** The agent's epoch as the rule saw it. Unset by a transaction that holds the fence. */
  epoch?: number | undefined;
  notAfter?: number | undefined;
  events?: LedgerEvent[] | undefined;
  jobs?: Job[] | undefined;
}

/** The parameters of `commit_steps`, sorted into the lock order: agents, calls, jobs. */
export function encodeSteps(steps: Step[]): [calls: string, events: string, jobs: string] {
  const calls = steps.flatMap((step, index) => (step.call ? [rowOf(step.call, step, index)] : []));
  const stepOf = (step: Step, index: number) => (step.call ? index : null);
  const events = steps.flatMap(
    (step, index) => step.events?.map((event) => ({ step: stepOf(step, index), ...event })) ?? [],
  );
  const jobs = steps.flatMap(
    (step, index) => step.jobs?.map((job) => ({ step: stepOf(step, index), ...job })) ?? [],
  );
  calls.sort((one, other) => compare(one.agent, other.agent) || compare(one.ref, other.ref));
  return [JSON.stringify(calls), JSON.stringify(events), JSON.stringify(jobs)];
}

/** Which of the steps were written. */
export function decodeSteps(steps: Step[], answer: string | null): boolean[] {
  const written = new Set<number>(JSON.parse(answer ?? '[]'));
  return steps.map((step, index) => !step.call || written.has(index));
}

function rowOf(call: CallHead, { epoch, notAfter }: Step, step: number) {
  const whole = call.version === 1 && isWhole(call) ? call : undefined;
  return {
    step,
    epoch,
    not_after: notAfter,
    ref: call.ref,
    agent: call.agent,
    task: call.task,
    state: call.state,
    version: call.version,
    open: isOpen(call),
    deadline: deadlineOf(call),
    changed_at: call.changedAt,
    document: whole?.document,
    terms: whole?.terms,
    progress: call.progress,
  };
}

export const compare = (one: string, other: string): number => Number(one > other) - Number(one < other);

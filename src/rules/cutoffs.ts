import { type CallHead, isUnclaimed } from './calls/call.ts';
import { close, stop } from './calls/close.ts';
import { type CallRuling, unchanged } from './calls/transition.ts';
import type { Changes } from './changes.ts';
import { isCancellable, type Task } from './tasks/task.ts';

/** `close` and `supersede` end unclaimed calls. `cancel` also stops those in flight, and the tasks. */
export const CUTOFF_KINDS = ['cancel', 'close', 'supersede'] as const;

/**
 * Ends all that an agent had open at one moment. One that covers too much for a transaction is stored, and a job
 * writes it to each call and task in turn. Until then, whoever reads one of those finds it ended already.
 */
export interface Cutoff {
  agent: string;
  /** It covers what was made up to this epoch. Storing it raises the epoch, so no clock tells old work from new. */
  epoch: number;
  kind: (typeof CUTOFF_KINDS)[number];
  /** Only the calls of this task, or only those that need this credential. */
  task: string | null;
  credential: string | null;
  by: string;
  /** In Signoff's own words. */
  because: string;
  at: number;
}

/** How many calls, and how many tasks, one transaction changes, since their agent waits for it. */
export const BATCH = { calls: 200, tasks: 50 };

/** So that the receipt is read before the batches keep the database busy. */
const BATCHES_BEGIN_MS = 1_000;

export const cutoffOf = (
  { agent, epoch }: Pick<Cutoff, 'agent' | 'epoch'>,
  at: number,
  terms: Pick<Cutoff, 'kind' | 'by' | 'because'> & Partial<Pick<Cutoff, 'task' | 'credential'>>,
): Cutoff => ({ agent, epoch, at, task: null, credential: null, ...terms });

export function storeCutoff(cutoff: Cutoff): Changes {
  const { agent, kind, task, credential, by, because, at } = cutoff;
  return {
    cutoffs: [cutoff],
    events: [{ at, type: 'cutoff.placed', actor: by, agent, data: { kind, task, credential, because } }],
    jobs: [{ kind: 'cutoff', subject: agent, agent, delayMs: BATCHES_BEGIN_MS }],
  };
}

const covers = ({ agent, epoch, kind, task, credential }: Cutoff, call: CallHead): boolean =>
  agent === call.agent &&
  call.createdEpoch <= epoch &&
  (kind === 'cancel' || isUnclaimed(call)) &&
  (task === null || task === call.task) &&
  (credential === null || credential === call.terms.tool?.credential);

export const cancelledTask = (person: string): string => `${person} cancelled the task`;

/** The call as the first of these cutoffs to cover it leaves it. Doing so again changes nothing. */
export function cutOff<C extends CallHead>(call: C, cutoffs: readonly Cutoff[], task?: Task): CallRuling<C> {
  const cutoff = cutoffs.find((one) => covers(one, call));
  if (!cutoff) return unchanged(call);
  const { kind, by, because, at } = cutoff;
  // Only a call that was waiting shows in its task's state.
  const when = { now: at, task: call.state === 'pending' ? task : undefined };
  if (kind === 'cancel') return stop(call, when, by, call.task ? cancelledTask(by) : because);
  return close(call, when, by, because, kind === 'close' ? 'cancelled' : 'superseded');
}

/** The cutoff that cancels this task, if that has yet to be written. */
export const cutoffOver = (task: Task, cutoffs: readonly Cutoff[]): Cutoff | undefined =>
  cutoffs.find(
    (one) =>
      one.kind === 'cancel' &&
      one.task === null &&
      one.agent === task.agent &&
      task.createdEpoch <= one.epoch &&
      isCancellable(task),
  );

/** The task for a rule that reads it and does not move it: enough to refuse more work in it. */
export function asCutOff(task: Task, cutoffs: readonly Cutoff[]): Task {
  if (!cutoffOver(task, cutoffs)) return task;
  return { ...task, state: 'cancel_requested', deadline: task.state === 'running' ? task.deadline : null };
}

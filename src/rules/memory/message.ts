import type { Label } from '../../audience/label.ts';
import { Problem } from '../../wire/problems.ts';
import { writingLabel } from '../standing.ts';
import { requireLease } from '../tasks/lease.ts';
import type { Situation } from '../tasks/transition.ts';

/** Something that an agent said in a task. It is the task's conversation context until it expires. */
export interface Message {
  ref: string;
  agent: string;
  task: string;
  /** The task's owner, who gets it when the conversation may not. */
  owner: string;
  text: string;
  label: Label;
  createdAt: number;
  expiresAt: number;
}

const CONTEXT_LASTS_MS = 24 * 3_600_000;
const MOST_KEPT = 500;

/** `kept` is how many of the task's messages have yet to expire. */
export function say(
  { standing, task, now }: Pick<Situation, 'standing' | 'task' | 'now'>,
  ref: string,
  { lease, text }: { lease: string; text: string },
  kept: number,
): Message {
  requireLease(task, lease, now);
  if (kept >= MOST_KEPT)
    throw new Problem('too_many_pending', `A task may post at most ${MOST_KEPT} messages in a day.`);
  const { agent, owner } = task;
  const label = writingLabel(standing, task);
  return {
    ref,
    agent,
    task: task.ref,
    owner,
    text,
    label,
    createdAt: now,
    expiresAt: now + CONTEXT_LASTS_MS,
  };
}

import type { Label } from '../../audience/label.ts';
import { Problem } from '../../wire/problems.ts';
import type { Ruling } from '../changes.ts';
import type { Facts } from '../facts.ts';
import { writingLabel } from '../facts.ts';
import { draw } from '../jobs.ts';
import { requireLease } from '../tasks/lease.ts';
import type { Task } from '../tasks/task.ts';
import { RESEND_WITHIN_MS } from './memory.ts';

/** Something that an agent said in a task, or that a person told it. It is the task's conversation context until it expires. */
export interface Message {
  ref: string;
  agent: string;
  task: string;
  /** The task's owner, who gets it when the conversation may not. */
  owner: string;
  /** Of a reply: who sent it, and its place among the task's replies, from 1. */
  sender: string | null;
  number: number | null;
  text: string;
  label: Label;
  createdAt: number;
  expiresAt: number;
}

export const CONTEXT_LASTS_MS = 24 * 3_600_000;
const MOST_KEPT = 500;

/** `kept` is how many of the task's messages have yet to expire, and `last` the newest of them. */
export function say(
  { agentState, task, now, kept, last }: Facts & { task: Task; kept: number; last: Message | undefined },
  ref: string,
  { lease, text }: { lease: string; text: string },
): Ruling & { message: Message } {
  requireLease(task, lease, now);
  if (kept >= MOST_KEPT)
    throw new Problem('too_many_pending', `A task may post at most ${MOST_KEPT} messages in a day.`);
  if (last?.sender === null && last.text === text && now - last.createdAt < RESEND_WITHIN_MS)
    return { message: last, changes: {} };

  const { agent, owner } = task;
  const label = writingLabel(agentState, task);
  const message = {
    ref,
    agent,
    task: task.ref,
    owner,
    sender: null,
    number: null,
    text,
    label,
    createdAt: now,
    expiresAt: now + CONTEXT_LASTS_MS,
  };
  const event = {
    at: now,
    type: 'message.posted',
    actor: agent,
    agent,
    task: task.ref,
    data: { message: ref },
  };
  return { message, changes: { messages: [message], events: [event], jobs: [draw('message', ref, agent)] } };
}

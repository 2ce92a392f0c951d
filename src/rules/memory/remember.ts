import { isDeepStrictEqual } from 'node:util';
import { APPROVERS, type Label, narrowest } from '../../audience/label.ts';
import type { MemoryRequest } from '../../wire/memory.ts';
import { Problem } from '../../wire/problems.ts';
import { checkOwner, type Facts, writingLabel } from '../facts.ts';
import { requireLease } from '../tasks/lease.ts';
import { type Memory, REVIEW_AFTER_MS } from './memory.ts';

interface Stored {
  /** The memory that the request corrects. */
  old: Memory | undefined;
  /** Those that have just been stored with the same owner and words. */
  recent: Memory[];
}

/** What an agent's request becomes: a new memory or, for a resend, the one that it became before. */
export function remember(facts: Facts, ref: string, request: MemoryRequest, { old, recent }: Stored): Memory {
  const { agentState, task, now } = facts;
  const { owner, review_at, expires_at } = request;
  if (task) requireLease(task, request.lease, now);
  else if (request.lease !== undefined) throw new Problem('invalid_request', 'lease needs task_id.');
  if (owner !== task?.owner) checkOwner(agentState, owner);
  if (old && old.owner !== owner)
    throw new Problem('invalid_request', 'A correction keeps the owner of the memory that it supersedes.');
  const expiresAt = expires_at === undefined ? null : Date.parse(expires_at);
  if (expiresAt !== null && expiresAt <= now)
    throw new Problem('invalid_request', 'expires_at has already passed.');

  const sensitive = request.sensitivity === 'sensitive' || old?.sensitive === true;
  const label = labelOf(facts, owner, sensitive ? 'private' : (request.scope ?? 'private'), old);
  const memory: Memory = {
    ...{ ref, owner, label, sensitive, expiresAt },
    lineage: old?.lineage ?? ref,
    supersedes: old?.ref ?? null,
    current: true,
    agent: agentState.agent,
    text: request.text,
    source: request.source ?? null,
    author: 'agent',
    task: task?.ref ?? null,
    createdAt: now,
    confirmedAt: null,
    reviewAt: review_at === undefined ? now + REVIEW_AFTER_MS : Date.parse(review_at),
    raised: false,
  };
  const resent = recent.find((one) => TOLD_APART_BY.every((key) => isDeepStrictEqual(one[key], memory[key])));
  if (!resent && old && !old.current)
    throw new Problem('superseded', 'That memory has already been corrected.');
  return resent ?? memory;
}

const TOLD_APART_BY = ['task', 'label', 'sensitive', 'source', 'supersedes', 'expiresAt'] as const;

/** No wider than what the agent is writing, nor than the memory that it corrects: only the owner widens. */
function labelOf(
  { agentState, task }: Facts,
  owner: string,
  scope: NonNullable<MemoryRequest['scope']>,
  old: Memory | undefined,
): Label {
  const writing = writingLabel(agentState, task);
  const allowed = old ? narrowest(writing, old.label) : writing;
  const asked = scope === 'private' ? { level: scope, person: owner } : scope === 'approvers' && APPROVERS;
  const label = asked ? narrowest(allowed, asked) : allowed;
  // The task becomes as private as the memory, and nothing can be private to two people.
  if (task && label.level === 'private' && owner !== task.owner) {
    throw new Problem(
      'forbidden',
      'A private memory that is stored in a task must belong to the task’s owner.',
    );
  }
  return label;
}

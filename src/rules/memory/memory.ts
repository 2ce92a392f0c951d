import type { Label } from '../../audience/label.ts';
import type { MemoryRecord } from '../../wire/memory.ts';
import { isoTime } from '../../wire/primitives.ts';
import type { LedgerEvent } from '../changes.ts';

/** Something that an agent knows of a person. Nothing that judges a call ever reads one. */
export interface Memory {
  ref: string;
  /** The ref of its first version, which all its corrections share. */
  lineage: string;
  supersedes: string | null;
  /** False once a correction has taken its place. */
  current: boolean;
  agent: string;
  owner: string;
  text: string;
  source: string | null;
  author: MemoryRecord['author'];
  /** The ref of the task in which it was learned. */
  task: string | null;
  label: Label;
  sensitive: boolean;
  createdAt: number;
  confirmedAt: number | null;
  reviewAt: number;
  /** Its owner has been told that it is due for review. */
  raised: boolean;
  expiresAt: number | null;
}

export const REVIEW_AFTER_MS = 90 * 86_400_000;

export const memoryEvent = (
  { ref, agent, label }: Pick<Memory, 'ref' | 'agent' | 'label'>,
  name: string,
  actor: string,
  at: number,
): LedgerEvent => ({ at, type: `memory.${name}`, actor, agent, data: { memory: ref, scope: label.level } });

/** The memory as its agent sees it. */
export function recordOf(memory: Memory): MemoryRecord {
  const { label, confirmedAt, expiresAt } = memory;
  return {
    memory_id: memory.ref,
    text: memory.text,
    owner: memory.owner,
    scope: label.level,
    channel: label.level === 'channel' ? label.channel : undefined,
    sensitivity: memory.sensitive ? 'sensitive' : 'normal',
    source: memory.source ?? undefined,
    author: memory.author,
    task_ref: memory.task ?? undefined,
    supersedes: memory.supersedes ?? undefined,
    created_at: isoTime(memory.createdAt),
    confirmed_at: confirmedAt === null ? undefined : isoTime(confirmedAt),
    review_at: isoTime(memory.reviewAt),
    expires_at: expiresAt === null ? undefined : isoTime(expiresAt),
  };
}

/** A memory or a message has no id of the agent's, so the same one again within this time is taken for a resend. */
export const RESEND_WITHIN_MS = 120_000;

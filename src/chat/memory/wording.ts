import type { Label } from '../../audience/label.ts';
import type { MemorySheet } from '../../operations/sheets/memory.ts';
import { aside, present } from '../layout/words.ts';
import type { Block, Span } from '../view.ts';
import type { ViewContext } from '../view-context.ts';

/** Whom an agent may tell. */
export function scopeOf(label: Label): string {
  if (label.level === 'channel') return `The channel ${label.channel}`;
  const scopes = {
    private: 'Only you',
    approvers: 'The agent’s owner and approvers',
    workspace: 'Everyone in the organisation',
    public: 'Anyone, guests included',
  };
  return scopes[label.level];
}

/** Why it is remembered, who may hear it, and for how long. */
export function provenanceOf(context: ViewContext, memory: MemorySheet): Block {
  const { agent, author, task, label, sensitive, createdAt, confirmedAt, expiresAt } = memory;
  const source = context.excerpt(memory.source, 200);
  const dated = (words: string, time: number | null): Span[] => (time === null ? [] : [words, { time }, '.']);
  const origin =
    author === 'owner' ? `You told ${agent}` : `${agent} noted it${task ? ` in task ${task}` : ''}`;
  return aside(
    ...dated(`${origin}, `, createdAt),
    ...present(source && ` Source: ${source}`),
    `\n${scopeOf(label)} may hear it${sensitive ? ', as it is sensitive' : ''}.`,
    ...dated(' Confirmed ', author === 'owner' && confirmedAt === createdAt ? null : confirmedAt),
    ...dated(' Expires ', expiresAt),
    ...present(memory.reviewAt <= context.now && ' Due for review.'),
  );
}

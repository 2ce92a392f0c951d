import { z } from 'zod';
import { id, time } from './primitives.ts';
import { MAX_WORDS_LENGTH, withLease } from './tasks.ts';

const words = z.string().max(MAX_WORDS_LENGTH).regex(/\S/, 'Must not be blank');

const MEMORY_SCOPES = ['private', 'approvers', 'channel', 'workspace', 'public'] as const;

const sensitivity = z.enum(['normal', 'sensitive']);

export const memoryRequest = z.strictObject({
  text: words,
  owner: id.describe('The person whom it is about, who can confirm, correct, share or forget it'),
  scope: z
    .enum(MEMORY_SCOPES)
    .optional()
    .describe('Defaults to private. It is narrowed to the label of what the agent is writing'),
  task_id: id.optional().describe('The task in which the agent learned it. Needs lease'),
  lease: id.optional(),
  sensitivity: sensitivity.optional().describe('A sensitive memory is private, whatever its scope'),
  source: z.string().min(1).max(500).optional().describe('Where the agent learned it'),
  review_at: time.optional().describe('When to ask the owner whether it still holds. Defaults to 90 days on'),
  expires_at: time.optional().describe('When to forget it. Unset, it is kept'),
  supersedes: id.optional().describe('The memory_id of the memory that this one corrects'),
});
export type MemoryRequest = z.infer<typeof memoryRequest>;

export const memoryRecord = z.strictObject({
  memory_id: id,
  text: z.string(),
  owner: z.string(),
  scope: z.enum(MEMORY_SCOPES).describe('The scope that it has, which may be narrower than was asked for'),
  channel: z.string().optional().describe('With scope channel: which one'),
  sensitivity,
  source: z.string().optional(),
  author: z.enum(['agent', 'owner']).describe('Who wrote these words'),
  task_ref: z.string().optional().describe('The task in which it was learned'),
  supersedes: id.optional(),
  created_at: time,
  confirmed_at: time.optional().describe('When its owner last said that it holds'),
  review_at: time,
  expires_at: time.optional(),
});
export type MemoryRecord = z.infer<typeof memoryRecord>;

export const recallRequest = withLease.extend({
  query: z.string().max(500).optional().describe('Words to search for. Unset, the newest come first'),
  audience: z
    .enum(['conversation', 'private'])
    .optional()
    .describe('private adds the task owner’s private memories. Reading one makes the task private'),
  limit: z.int().min(1).max(100).optional().describe('Defaults to 20'),
});
export type RecallRequest = z.infer<typeof recallRequest>;

export const recallRecord = z.strictObject({
  memories: z.array(memoryRecord),
  context: z
    .array(
      z.strictObject({
        from: z.string().optional().describe('The person, for a reply'),
        text: z.string(),
        at: time,
      }),
    )
    .describe('The task’s latest messages that have not expired, oldest first'),
  label: z.string().describe('The task’s label after this recall'),
});
export type RecallRecord = z.infer<typeof recallRecord>;

export const messageRequest = withLease.extend({ text: words });
export type MessageRequest = z.infer<typeof messageRequest>;

export const messageRecord = z.strictObject({
  message_id: id,
  to: z
    .enum(['conversation', 'owner'])
    .describe('Where its label lets it go. A conversation’s audience is judged again at delivery'),
  expires_at: time.describe('When Signoff forgets the text'),
});
export type MessageRecord = z.infer<typeof messageRecord>;

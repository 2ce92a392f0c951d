import { z } from 'zod';
import { callRecord, reply } from './calls.ts';
import { id, time, waitQuery } from './primitives.ts';

const TASK_STATES = [
  'planned',
  'ready',
  'running',
  'waiting_for_tool',
  'waiting_for_approval',
  'paused',
  'verifying',
  'succeeded',
  'failed',
  'cancel_requested',
  'cancelled',
  'reconciliation_required',
] as const;
export type TaskState = (typeof TASK_STATES)[number];

export const MAX_WORDS_LENGTH = 3_000;
const words = z.string().min(1).max(MAX_WORDS_LENGTH);
const patterns = z.array(id).max(100);

export const intentTerms = z.strictObject({
  outcome: words,
  scope: words.optional(),
  sources: patterns
    .optional()
    .describe('The only read tools it may use: patterns, or the part before the dot'),
  forbidden_tools: patterns.optional(),
  notify: z.enum(['all', 'outcome', 'problems', 'none']).optional().describe('Defaults to outcome'),
  done_when: z
    .union([words, z.strictObject({ verified: patterns.min(1) })])
    .optional()
    .describe('Words that a person checks, or tools of which each needs a verified call'),
});
export type IntentTerms = z.infer<typeof intentTerms>;

export const taskRequest = intentTerms.extend({
  task_id: id,
  owner: id.optional(),
  channel: id.nullable().optional().describe('One of the agent’s channels; null for a private task'),
  environment: id.optional().describe('Binds the task to a place such as a connected computer'),
});
export type TaskRequest = z.infer<typeof taskRequest>;

export const leaseRequest = z.strictObject({
  environment: id.optional().describe('Where this worker runs. Naming it ends that environment’s silence'),
});
export type LeaseRequest = z.infer<typeof leaseRequest>;

export const withLease = z.strictObject({ lease: id });

export const heartbeatRequest = withLease.extend({
  intent_version: z.int().optional().describe('The version that the worker has. A newer one ends a wait'),
  last_message: z
    .int()
    .min(0)
    .optional()
    .describe('From the lease or the last answer. With it, messages whose answer was lost come again'),
  step: id.optional().describe('The step that the worker has just finished'),
  snapshot: z.unknown().optional().describe('What another worker would need to go on from that step'),
});
export type HeartbeatRequest = z.infer<typeof heartbeatRequest>;

export const finishRequest = withLease.extend({
  outcome: z.enum(['succeeded', 'failed']).optional().describe('Defaults to succeeded'),
  summary: words.optional(),
  outputs: z.unknown().optional(),
});
export type FinishRequest = z.infer<typeof finishRequest>;

export const intentRequest = intentTerms.partial().extend({ lease: id.optional() });
export type IntentRequest = z.infer<typeof intentRequest>;

export const taskQuery = waitQuery.extend({
  state: z.enum(TASK_STATES).optional().describe('Unset, every task that has not ended'),
  environment: id.optional().describe('With state=ready: where the worker runs'),
});

export type TaskQuery = z.infer<typeof taskQuery>;

const checkpoint = z.strictObject({ step: id, snapshot: z.unknown().optional() });
export type Checkpoint = z.infer<typeof checkpoint>;

const intentDocument = intentTerms.extend({
  version: z.int(),
  allowed_tools: z.array(z.string()).optional().describe('What the source that started it may use'),
  input: z.unknown().optional().describe('The event that started it'),
});
export type IntentDocument = z.infer<typeof intentDocument>;

const durations = z.strictObject({
  queue_ms: z.number(),
  active_ms: z.number(),
  waiting_for_people_ms: z.number(),
  to_verified_ms: z.number().nullable(),
});
export type Durations = z.infer<typeof durations>;

const STATUSES = ['Working', 'Waiting', 'Blocked', 'Completed', 'Verified', 'Failed', 'Cancelled'] as const;
export type Status = (typeof STATUSES)[number];

export const taskRecord = z.strictObject({
  task_id: id,
  ref: z.string().describe('The short name that people see and type'),
  state: z.enum(TASK_STATES),
  status: z.enum(STATUSES),
  state_reason: z.string().optional(),
  version: z.int(),
  outcome: z.string(),
  owner: z.string(),
  channel: z.string().nullable(),
  label: z.string(),
  origin: z.enum(['agent', 'chat', 'schedule', 'event', 'session']),
  trigger: z.string().optional(),
  slot: z.string().optional(),
  environment: z.string().optional(),
  intent: intentDocument,
  attempt: z.int(),
  step: z.string().optional(),
  last_verified_step: checkpoint.nullable(),
  flags: z.array(z.string()).optional().describe('What changed under the task, such as a corrected memory'),
  summary: z.string().optional(),
  outputs: z.unknown().optional(),
  created_at: time,
  durations: durations.optional().describe('Only when one task is read'),
});
export type TaskRecord = z.infer<typeof taskRecord>;

export const taskList = z.strictObject({ tasks: z.array(taskRecord) });

export const leaseRecord = taskRecord.extend({
  lease: id,
  lease_ms: z.int().describe('How long the lease lasts without a heartbeat'),
  unsettled_calls: z.array(callRecord),
  earlier_messages: z.array(reply).describe('The latest replies that earlier workers received'),
  last_message: z.int().describe('How many replies they received'),
  messages_waiting: z.int().describe('How many more wait. A heartbeat brings them'),
});
export type LeaseRecord = z.infer<typeof leaseRecord>;

export const heartbeatRecord = z.strictObject({
  state: z.enum(TASK_STATES),
  signal: z
    .enum(['pause', 'cancel', 'stop'])
    .nullable()
    .describe('stop: the task no longer needs this worker'),
  intent_version: z.int(),
  flags: z.array(z.string()).optional(),
  messages: z.array(reply).describe('What people have told the task, oldest first'),
  last_message: z.int().optional().describe('The number of the last of those'),
  lease_ms: z.int(),
});
export type HeartbeatRecord = z.infer<typeof heartbeatRecord>;

export const taskEvents = z.strictObject({
  events: z.array(z.strictObject({ at: time, type: z.string(), actor: z.string(), data: z.unknown() })),
});

import { z } from 'zod';
import { intentTerms } from '../../wire/tasks.ts';
import { timingKeys } from '../../wire/triggers.ts';
import { name, named, pointer, secret, toolPatterns } from './primitives.ts';
import { sourceShare } from './share.ts';

const { outcome, scope, notify, done_when } = intentTerms.shape;

const taskKeys = {
  agent: name.describe('The agent that gets the task.'),
  owner: name.optional().describe("The person who answers for the task. By default the agent's owner."),
  channel: name.optional().describe("One of the agent's channels. By default its main one."),
  outcome: outcome.describe('What the task is to achieve.'),
  scope: scope.describe('What it is to keep to, in words.'),
  sources: toolPatterns.optional().describe('The only read tools that it may use.'),
  forbidden_tools: toolPatterns.optional().describe('Tools that it may not use.'),
  notify,
  done_when,
};

const schedule = z.strictObject({ ...taskKeys, ...timingKeys });

const plainHmac = z.strictObject({
  header: z
    .string()
    .regex(/^[\w-]+$/, "write just the header's name, such as X-Signature")
    .describe('The header that holds the HMAC of the body.'),
  encoding: z.enum(['hex', 'base64', 'base64url']).describe('How the HMAC is written.'),
  algorithm: z.enum(['sha256', 'sha512', 'sha1']).optional().describe('By default sha256.'),
});

const eventSource = z.strictObject({
  signature: z
    .union([z.enum(['standard', 'github', 'stripe', 'slack']), plainHmac])
    .optional()
    .describe('How its sender signs. By default standard, for Standard Webhooks and Svix.'),
  secret: z
    .union([secret, z.array(secret).min(1)])
    .describe('The signing secret, or a list of them while one is being replaced.'),
  allowed_tools: toolPatterns.describe('The most that a task started by its events may call.'),
  label: z
    .enum(['public', 'workspace', 'channel', 'approvers', 'private'])
    .default('approvers')
    .describe("Who may see its events' content, and so the work that they start."),
  id: pointer.optional().describe("A JSON Pointer to the event's id. By default its sender's own."),
  version: pointer.optional().describe('A JSON Pointer to a number or time that grows with each edit.'),
  share: sourceShare.optional().describe('The most that its signed events may have in flight or open.'),
});

const eventTrigger = z.strictObject({
  source: name.describe('The event source that it listens to.'),
  when: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe('A CEL condition over event and headers. Leave out for all.'),
  edited: z
    .enum(['update', 'start'])
    .default('update')
    .describe("Whether a newer version of an event updates the event's task or starts another."),
  ...taskKeys,
});

/** The top-level keys that start tasks. */
export const triggerKeys = {
  schedules: named(schedule).describe('Tasks that start at set times.'),
  event_sources: named(eventSource).describe('Who may send signed events. A source alone starts nothing.'),
  triggers: named(eventTrigger).describe('Tasks that start on events.'),
};

export const EVENT_VARIABLES: readonly string[] = ['event', 'headers'];

export type EventSource = z.output<typeof eventSource>;
export type PlainHmac = z.output<typeof plainHmac>;

import { z } from 'zod';
import { duration, name, names, secret, toolPatterns, url } from './primitives.ts';
import { agentShare } from './share.ts';

const key = z
  .string()
  .trim()
  .min(1)
  .regex(/^[!-~]*$/, 'a key is sent in a header, so it takes ASCII characters and no spaces')
  .refine((text) => !/^\$[A-Z_][A-Z\d_]*$/.test(text), 'write a variable with braces: ${NAME}');

export const agent = z.strictObject({
  /** Once loaded, each is the key's SHA-256 in hex, never the key. */
  key: z
    .union([key, z.array(key).min(1)])
    .optional()
    .describe(
      'The bearer key that the agent sends, or a list while one is being replaced. Write ${NAME} to read it from the environment.',
    ),
  users: names
    .optional()
    .describe(
      'The people and groups who may connect a key of their own, with signoff login. key may then be left out.',
    ),
  owner: name.describe('The person who answers for this agent.'),
  channel: name.optional().describe('Where its cards go. Leave out to ask by direct message.'),
  channels: names.default([]).describe('Further channels in which its tasks may live.'),
  deliver: z
    .enum(['channel', 'direct', 'both'])
    .default('channel')
    .describe('Ask in the channel, by direct message, or both.'),
  approvers: names.describe(
    'The people and groups who may answer, unless a rule names others. requester is the person who asked.',
  ),
  allowed_tools: toolPatterns.describe('The tools that it may call at all. * matches anything.'),
  context: z
    .enum(['shared', 'per_task'])
    .default('shared')
    .describe('per_task declares that the agent carries nothing from one task to the next.'),
  lease: duration.prefault('60s').describe('How long a worker holds a task without a heartbeat.'),
  max_attempts: z.int().min(1).default(3).describe('How often a task is tried before a person is asked.'),
  share: agentShare.optional().describe('The most that it may have in flight or open.'),
  webhook: z
    .strictObject({ url, secret })
    .optional()
    .describe('Where signed notices for the agent are sent.'),
});

export type Agent = z.output<typeof agent>;

export const keysOf = (settings: Agent | undefined): string[] => [settings?.key ?? []].flat();

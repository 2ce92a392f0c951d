import { z } from 'zod';
import { name, names } from './primitives.ts';
import { rule } from './rules.ts';

export const ORIGINS = ['chat', 'agent', 'schedule', 'event', 'session'] as const;

/** A Monday noon. A test that went by the real time could pass by day and keep the server from starting at night. */
export const DEFAULT_TEST_TIME = '2027-03-01T12:00:00Z';

export const policyTest = z.strictObject({
  name: z.string().trim().min(1).max(200).optional().describe('What it proves, shown when it fails.'),
  agent: name.optional().describe('Whose call it is. Leave out if there is one agent.'),
  tool: z.string().min(1),
  args: z.record(z.string(), z.unknown()).default({}),
  origin: z.enum(ORIGINS).optional().describe('Puts the call in a task that began in this way.'),
  requester: name.optional().describe('The person who asked for that task.'),
  trigger: name.optional().describe('The schedule or trigger that began it.'),
  environment: z.string().min(1).optional().describe('Its environment.'),
  folder: z
    .string()
    .min(1)
    .optional()
    .describe('Puts the call in a coding session that began in this folder.'),
  host: z
    .string()
    .min(1)
    .optional()
    .describe('Puts the call in a session of this coding agent, such as Codex.'),
  at: z.iso
    .datetime({ offset: true, error: 'write a time with its zone, such as 2027-03-01T09:00:00Z' })
    .optional()
    .describe(`The value of now. Default: ${DEFAULT_TEST_TIME}, a Monday.`),
  expect: z.enum(rule.shape.decision.options).describe('The decision that it must get.'),
  rule: z
    .union([name, z.int().min(1)])
    .optional()
    .describe('The rule that must decide, by its name or its place.'),
  approvers: names.optional().describe('Exactly who must be asked.'),
});

export type PolicyTest = z.output<typeof policyTest>;

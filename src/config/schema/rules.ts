import { z } from 'zod';
import { limit } from './limits.ts';
import { duration, name, names, toolPatterns } from './primitives.ts';

export const rule = z.strictObject({
  name: name
    .regex(/\D/, 'a number would be taken for a rule’s place; use a word, such as small-refunds')
    .optional()
    .describe('What cards, the ledger, metrics and tests call it. Without one, it goes by its place.'),
  tools: toolPatterns.describe('The tools that this rule covers. * matches anything.'),
  agents: names.optional().describe('The agents that it covers. * matches anything. Leave out for all.'),
  when: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe('A CEL condition over args, tool, agent, task, now and needs.'),
  decision: z
    .enum(['allow', 'ask', 'deny', 'handoff'])
    .describe('handoff means that a person does it instead of the agent.'),
  reason: z.string().trim().max(300).optional().describe('Shown on the card and given to the agent.'),
  approvers: names.optional().describe("Who may answer, in place of the agent's approvers."),
  quorum: z.int().min(1).default(1).describe('How many different people must approve.'),
  exclude_requester: z
    .boolean()
    .default(false)
    .describe('The person who asked for the work may not approve it.'),
  expires_in: duration.prefault('24h').describe('How long the call may wait to be approved and claimed.'),
  remind_after: z
    .union([z.literal('never'), duration])
    .optional()
    .describe(
      'When to remind the approvers. By default an hour, or half the time to expiry if that is sooner.',
    ),
  escalate_to: names.optional().describe('Who else may answer once escalate_after has passed.'),
  escalate_after: duration.optional().describe('How long to wait before asking escalate_to.'),
  limit: limit.optional().describe('Caps an allow rule. Past the cap, the next rule applies.'),
});

export type RuleSettings = z.output<typeof rule>;

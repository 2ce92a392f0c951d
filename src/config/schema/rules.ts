import { z } from 'zod';
import { duration, names } from './primitives.ts';

export const rule = z.strictObject({
  tools: names,
  agents: names.optional(),
  when: z.string().optional(),
  decision: z.enum(['allow', 'ask', 'deny', 'handoff']),
  reason: z.string().max(300).optional(),
  approvers: names.optional(),
  quorum: z.int().min(1).default(1),
  /** The person who asked for the work may not approve its calls. */
  exclude_requester: z.boolean().default(false),
  expires_in: duration.prefault('24h'),
  /** Defaults to an hour, or half the time to expiry if that is sooner. */
  remind_after: z.union([z.literal('never'), duration]).optional(),
  escalate_to: names.optional(),
  escalate_after: duration.optional(),
  limit: z
    .strictObject({
      calls: z.int().min(1).optional(),
      /** A JSON Pointer to the argument that is summed, up to `max`. */
      sum: z.string().optional(),
      max: z.number().positive().optional(),
      per: duration,
    })
    .optional(),
});

export type RuleSettings = z.output<typeof rule>;

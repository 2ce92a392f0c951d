import { z } from 'zod';
import { duration, name, names, secret, url } from './primitives.ts';

export const agent = z.strictObject({
  /** Once loaded, this is the key's SHA-256 in hex, never the key. */
  key: z.string(),
  owner: name,
  channel: name.optional(),
  /** Further channels in which its tasks may live. */
  channels: names.default([]),
  deliver: z.enum(['channel', 'direct', 'both']).default('channel'),
  approvers: names,
  allowed_tools: names,
  context: z.enum(['shared', 'per_task']).default('shared'),
  lease: duration.prefault('60s'),
  max_attempts: z.int().min(1).default(3),
  webhook: z.strictObject({ url, secret }).optional(),
});

export type Agent = z.output<typeof agent>;

import { z } from 'zod';
import { deferred, name, url } from './primitives.ts';

export const mcpServer = z.strictObject({
  command: z.string().optional(),
  args: z.array(deferred).default([]),
  env: z.record(z.string(), deferred).default({}),
  url: url.optional(),
  credential: name.optional(),
});

export type McpServer = z.output<typeof mcpServer>;

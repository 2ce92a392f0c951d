import { z } from 'zod';
import { httpToolKeys } from './http.ts';
import { duration, name, names } from './primitives.ts';

export const tool = z.strictObject({
  action: z.enum(['read', 'write', 'destructive']).default('write'),
  /** A path in the file; once loaded, always the schema itself. Only an MCP server's tool has none. */
  schema: z.record(z.string(), z.unknown()).optional(),
  effect: z.string().max(300).optional(),
  resource: z.string().optional(),
  show: z.union([z.literal('all'), names]).default([]),
  timeout: duration.prefault('5m'),
  credential: name.optional(),
  ...httpToolKeys,
});

export type ToolSettings = z.output<typeof tool>;

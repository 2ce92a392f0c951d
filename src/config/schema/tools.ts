import { z } from 'zod';
import { httpToolKeys } from './http.ts';
import { limit } from './limits.ts';
import { duration, name, names, pointer } from './primitives.ts';

export const tool = z.strictObject({
  action: z
    .enum(['read', 'write', 'destructive'])
    .default('write')
    .describe('A destructive call always needs a person.'),
  /** A path in the file; once loaded, always the schema itself. Only an MCP server's tool has none. */
  schema: z
    .record(z.string(), z.unknown(), 'write a JSON Schema, or the path of a file that holds one')
    .optional()
    .meta({
      type: ['object', 'string'],
      description: 'A JSON Schema for the arguments, or the path of a JSON or YAML file that holds one.',
    }),
  effect: z.string().trim().max(300).optional().describe('What a call does, in words for the approver.'),
  resource: pointer.optional().describe('A JSON Pointer to the argument that names what is touched.'),
  show: z
    .union([z.literal('all'), names])
    .default([])
    .describe('The arguments that the channel may see, or all. summary and plan count as arguments.'),
  budget: limit
    .optional()
    .describe('A ceiling on all that runs, whoever allowed it. Past it, a call is denied.'),
  timeout: duration.prefault('5m').describe('How long from claim to result.'),
  credential: name.optional().describe('The credential that calls of this tool use.'),
  ...httpToolKeys,
});

export type ToolSettings = z.output<typeof tool>;

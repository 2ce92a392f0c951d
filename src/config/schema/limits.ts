import { z } from 'zod';
import { REQUESTER } from '../agent-names.ts';
import { duration, pointer } from './primitives.ts';

const BY_HELP = `write ${REQUESTER}, or a JSON Pointer into the arguments, such as /customer`;

/** A rule's `limit`, and a tool's `budget`. */
export const limit = z.strictObject({
  calls: z.int().min(1).optional().describe('The most calls in a period.'),
  sum: pointer.optional().describe('A JSON Pointer to the argument that is summed, up to max.'),
  max: z.number().positive().optional().describe('The largest sum in a period.'),
  per: duration.describe('The period.'),
  by: z
    .string()
    .refine((text) => text === REQUESTER || pointer.safeParse(text).success, BY_HELP)
    .optional()
    .describe('Counts apart for each requester, or for each value at this JSON Pointer.'),
});

export type Limit = z.output<typeof limit>;

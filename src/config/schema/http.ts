import { z } from 'zod';
import { deferred, url } from './primitives.ts';

const request = z.strictObject({
  method: z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']).optional(),
  url,
  headers: z.record(z.string(), deferred).optional(),
  body: z.json().optional(),
});

/** The keys of a tool that Signoff runs itself. */
export const httpToolKeys = {
  http: request.optional(),
  idempotent: z.boolean().optional(),
  verify: request.extend({ expect: z.string() }).optional(),
  precondition: request.extend({ expect: z.string() }).optional(),
  dry_run: request.optional(),
};

import { z } from 'zod';
import { deferred, pointer, url } from './primitives.ts';

const request = (method: 'GET' | 'POST') =>
  z.strictObject({
    method: z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']).default(method),
    url: url.describe('Placeholders such as {args.id} may follow the host.'),
    headers: z.record(z.string(), deferred).optional(),
    body: z
      .json()
      .optional()
      .describe('JSON with placeholders, or null for none. By default the arguments, unless it is a GET.'),
  });

const test = request('GET').extend({
  expect: z.string().describe('A CEL condition over the answer’s status and body, and the call’s args.'),
});

/** The keys of a tool that Signoff runs itself. */
export const httpToolKeys = {
  http: request('POST').optional().describe('The request that Signoff makes, in place of the agent.'),
  idempotent: z.boolean().optional().describe('Sending a call twice has the effect of sending it once.'),
  verify: test.optional().describe('Reads the outcome back. A pass makes the call Verified.'),
  precondition: test.optional().describe('A read that must hold just before the call is sent.'),
  dry_run: request('GET')
    .extend({
      plan: pointer.optional().describe('A JSON Pointer to the plan, if it is not the whole answer.'),
    })
    .optional()
    .describe('A request with no effect, whose answer is the plan that approvers see.'),
};

export type HttpRequest = z.output<ReturnType<typeof request>>;
export type HttpTest = z.output<typeof test>;

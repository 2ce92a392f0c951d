import { z } from 'zod';
import { name, secret, url } from './primitives.ts';

const oauth = z.strictObject({
  token_url: url,
  client_id: z.string().min(1),
  client_secret: secret.optional(),
  refresh_token: secret.optional().describe('Leave out for the client credentials grant.'),
  scope: z.string().optional(),
  resource: z
    .string()
    .min(1)
    .optional()
    .describe('What the token is for (RFC 8707). Default: the url of the MCP server that alone uses it.'),
  client_auth: z
    .enum(['body', 'basic'])
    .default('body')
    .describe('Where the token endpoint takes the client’s secret.'),
});

export const credential = z.strictObject({
  owner: name.describe('Who is told when the login expires or is revoked.'),
  env: z.string().optional().describe('The name of the variable that holds the secret.'),
  file: z.string().optional().describe('A file that holds the secret, read at each use.'),
  oauth: oauth.optional(),
  revoke_url: url.optional().describe('Where /credential-revoke ends the token at its provider (RFC 7009).'),
});

export type Credential = z.output<typeof credential>;
export type OAuth = z.output<typeof oauth>;

import { z } from 'zod';
import { deferred, name, url } from './primitives.ts';

const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'write just the name of a variable, such as API_TOKEN');

export const mcpServer = z.strictObject({
  command: z.string().min(1).optional().describe('The program to start, in the folder of this file.'),
  args: z.array(deferred).default([]).describe('The program’s arguments.'),
  env: z.record(z.string(), deferred).default({}).describe('The program’s environment variables.'),
  url: url.optional().describe('A server that speaks Streamable HTTP, in place of a command.'),
  headers: z
    .record(z.string(), deferred)
    .optional()
    .describe('Further headers for a url. {credential} places the credential.'),
  credential: name.optional().describe('A bearer token for a url, or an environment variable for a command.'),
  credential_env: variable
    .optional()
    .describe('The variable in which the program gets the credential. Default: the credential’s own env.'),
});

export type McpServer = z.output<typeof mcpServer>;

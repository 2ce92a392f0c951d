import { z } from 'zod';
import { agent } from './agents.ts';
import { credential } from './credentials.ts';
import { mcpServer } from './mcp.ts';
import { channel, group, person } from './people.ts';
import { duration, name, named, names } from './primitives.ts';
import { rule } from './rules.ts';
import { tool } from './tools.ts';
import { triggerKeys } from './triggers.ts';

export const configSchema = z.strictObject({
  tenant: name.default('default'),
  command_prefix: z.string().default(''),
  /** How long a call that a person denied is denied again without asking. */
  denials_last: duration.prefault('10m'),
  /** How long the arguments and results of finished calls are kept. Unset, they are kept for good. */
  retention: duration.optional(),
  people: named(person),
  groups: named(group),
  admins: names.default([]),
  operators: names.default([]),
  channels: named(channel),
  agents: named(agent),
  credentials: named(credential),
  mcp_servers: named(mcpServer),
  tools: z.record(z.string(), tool).default({}),
  rules: z.array(rule).default([]),
  ...triggerKeys,
});

/** A checked config: plain JSON with no secret in it, as it is stored for replicas and auditors. */
export type Config = z.output<typeof configSchema>;

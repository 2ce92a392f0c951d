import { z } from 'zod';
import { EFFECTS } from '../../policy/coding/shell/table.ts';
import { agent } from './agents.ts';
import { credential } from './credentials.ts';
import { mcpServer } from './mcp.ts';
import { channel, group, person } from './people.ts';
import { duration, name, named, names, toolPattern } from './primitives.ts';
import { rule } from './rules.ts';
import { policyTest } from './tests.ts';
import { tool } from './tools.ts';
import { triggerKeys } from './triggers.ts';

export const configSchema = z.strictObject({
  tenant: name.default('default').describe("This installation's name in each call's snapshot."),
  command_prefix: z
    .string()
    .regex(
      /^[a-z0-9_-]{0,14}$/,
      'use up to 14 lower-case letters, digits, dashes and underscores, such as so-',
    )
    .default('')
    .describe("Put before the slash commands, to avoid a clash with another Slack app's."),
  denials_last: duration
    .prefault('10m')
    .describe('How long a call that a person denied is denied again without asking.'),
  retention: duration
    .optional()
    .describe(
      'How long the arguments and results of finished calls are kept. Unset, they are kept for good.',
    ),
  people: named(person).describe('Each person has one vote, on either platform.'),
  groups: named(group).describe('Lists of people, or Slack user groups.'),
  admins: names.default([]).describe('People and groups who may stop anything and start it again.'),
  operators: names.default([]).describe('People and groups who may stop anything, and nothing more.'),
  channels: named(channel).describe('Where cards are posted.'),
  agents: named(agent).describe('Who may submit calls.'),
  credentials: named(credential).describe('Secrets that Signoff holds so that agents need not.'),
  mcp_servers: named(mcpServer).describe('MCP servers, whose tools are named SERVER.TOOL.'),
  tools: z
    .record(toolPattern, tool)
    .default({})
    .describe('What may be called, by name or by a pattern with *. The exact name wins.'),
  programs: z
    .record(
      z
        .string()
        .regex(
          /^[\w.+][\w.+|-]*( +[^\s]+)*$/,
          'write a program’s name with no folder, then any subcommands and options, such as shipit deploy',
        ),
      z.enum(EFFECTS),
    )
    .optional()
    .describe('What your own programs do, for judging a coding agent’s shell commands.'),
  rules: z
    .array(rule)
    .default([])
    .describe('The first rule that matches decides. With no match, people are asked.'),
  tests: z
    .array(policyTest)
    .optional()
    .describe('Sample calls and the decisions that they must get. A file in which one fails does not load.'),
  ...triggerKeys,
});

/** A checked config: plain JSON with no secret in it, as it is stored for replicas and auditors. */
export type Config = z.output<typeof configSchema>;

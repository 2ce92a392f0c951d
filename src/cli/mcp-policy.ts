import { Document } from 'yaml';
import { visible } from '../audience/visible.ts';
import type { ProvidedTool } from '../config/catalog.ts';
import type { McpServer } from '../config/schema/mcp.ts';
import type { ToolSettings } from '../config/schema/tools.ts';
import { valueAt } from '../policy/pointer.ts';
import { seemsDestructive } from '../rules/policy/hints.ts';
import { textOf } from './mcp-merge.ts';

const NAMES_A_THING = /^(path|file|file_?path|filename|url|uri|source|name|key|id|\w+_id|\w+Id)$/;
const LONGEST_DESCRIPTION = 100;

type Action = ToolSettings['action'];

/** What a server says of its tool can make it stricter than a write. Its name can too, whatever the server says. */
function actionOf({ name, server = '', annotations }: ProvidedTool): Action {
  if (annotations?.destructiveHint === true || seemsDestructive(name.slice(server.length + 1)))
    return 'destructive';
  return annotations?.readOnlyHint === true ? 'read' : 'write';
}

function resourceOf({ schema }: ProvidedTool): string | undefined {
  const required: unknown[] = Array.isArray(schema.required) ? schema.required : [];
  const name = required.find(
    (one) =>
      typeof one === 'string' &&
      NAMES_A_THING.test(one) &&
      valueAt(schema, `/properties/${one}`) !== undefined,
  );
  return name === undefined ? undefined : `/${name}`;
}

/** On one line, and quoted wherever YAML needs it. */
function inline(value: unknown): string {
  return textOf(new Document([value], { flow: true }))
    .trim()
    .slice(1, -1)
    .trim();
}

/** A server's text must not be read as one of the config's variables. */
const literal = (text: string): string => text.replaceAll('${', () => '$${');

/** The server's own words, which cannot leave their comment. */
function commentOn({ description = '' }: ProvidedTool): string[] {
  const words = description.replace(/\s+/g, ' ').trim();
  const cut = words.length > LONGEST_DESCRIPTION ? `${words.slice(0, LONGEST_DESCRIPTION)}…` : words;
  return cut ? [`  # ${visible(cut.toWellFormed())}`] : [];
}

const RULES: Record<Action, { name: string; comment: string[] }> = {
  read: {
    name: 'reads',
    comment: [
      'The server says that these only read. That is its own claim, and a read can still show a secret.',
      'Take out any that you doubt. Then change ask to allow, here and in this rule’s test.',
    ],
  },
  write: { name: 'writes', comment: ['The server does not say that these only read.'] },
  destructive: {
    name: 'destructive',
    comment: ['By the server’s hint or by their names, these can destroy something. No rule can allow them.'],
  },
};

/** The config's sections for one server. Every call asks until a person changes that. */
export function mcpPolicy(
  server: string,
  written: Partial<McpServer>,
  tools: ProvidedTool[],
  agent: string,
): string {
  const groups = (Object.keys(RULES) as Action[])
    .map((action) => ({
      action,
      rule: `${server}-${RULES[action].name}`,
      own: tools.filter((tool) => actionOf(tool) === action),
    }))
    .filter(({ own }) => own.length > 0);
  const entries = groups.flatMap(({ action, own }) =>
    own.flatMap((tool) => [
      ...commentOn(tool),
      `  ${inline(tool.name)}: ${inline({ action, resource: resourceOf(tool) })}`,
    ]),
  );
  const rules = groups.flatMap(({ action, rule, own }) => [
    ...RULES[action].comment.map((line) => `  # ${line}`),
    `  - name: ${rule}`,
    '    tools:',
    ...own.map(({ name }) => `      - ${inline(literal(name))}`),
    '    decision: ask',
  ]);
  const tests = groups.flatMap(({ action, rule, own }) =>
    own
      .slice(0, action === 'read' ? 1 : undefined)
      .map(({ name }) => `  - ${inline({ agent, tool: literal(name), expect: 'ask', rule })}`),
  );
  return [
    'mcp_servers:',
    `  ${inline(server)}: ${inline(written)}`,
    '',
    '# Each action is a suggestion, for you to check. The comments are the server’s own descriptions.',
    '# To let a channel see a tool’s arguments, add show: all.',
    'tools:',
    ...entries,
    '',
    '# The first rule that matches decides. A tool that the server adds later matches none, so it asks.',
    'rules:',
    ...rules,
    '',
    '# These run whenever the file is loaded, so an edit that breaks one is refused.',
    'tests:',
    ...tests,
    '',
  ].join('\n');
}

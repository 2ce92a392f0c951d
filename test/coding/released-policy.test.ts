import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { callOf } from '../../src/cli/hooks/call.ts';
import { hostOf } from '../../src/cli/hooks/hosts.ts';
import { problems } from '../config/support.ts';
import { keyOf } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';

/** As `signoff hook --print-policy` printed it in the first release. */
const POLICY = readFileSync(new URL('released-policy.yaml', import.meta.url), 'utf8');

async function setUp() {
  const { agents, tools, rules } = parse(POLICY);
  const coder = { ...agents.coder, key: keyOf('coder'), owner: 'ana', approvers: ['ana'] };
  const world = await startWorld({ config: { agents: { coder }, tools, rules } });
  /** Nothing is run: this only asks what the policy says. */
  return async (one) => {
    const [tool_name, tool_input, cwd = '/sample/project'] =
      typeof one === 'string' ? ['Bash', { command: one }] : one;
    const host = hostOf(
      tool_name === 'apply_patch' ? 'codex' : /^[a-z]/.test(tool_name) ? 'gemini' : 'claude-code',
    );
    const { tool, args } = callOf(host, { tool_name, tool_input, cwd }, cwd);
    const { decision } = await world.agent('coder').submit({ tool, args });
    expect(decision.reason).not.toContain('evaluated');
    return decision.decision;
  };
}

const content = (input) => ['Grep', { pattern: '.', output_mode: 'content', ...input }];

const ALLOWED = [
  ...['ls', 'ls -la', 'ls -l src/cli/', 'pwd', 'git status', 'git log --oneline -5', 'git diff --stat'],
  ...['cat README.md src/a.ts', 'head -n 20 src/a.ts', "sed -n '1,200p' src/a.ts", 'wc -l src/a.ts'],
  ['Read', { file_path: '/sample/project/src/environment.ts' }],
  ['read_file', { file_path: 'README.md' }],
  ['Glob', { pattern: '**/*.ts' }],
  ['list_directory', { dir_path: '.' }],
  ['Grep', { pattern: 'token' }],
  content({ glob: '**/*.{ts,tsx}' }),
  content({ type: 'py' }),
  content({ path: 'src/a.ts' }),
  ['grep_search', { pattern: 'a', include_pattern: '*.go' }],
  ['TodoWrite', { todos: [] }],
];

const ASKED = [
  ...[
    'ls; rm -rf x',
    'ls && rm x',
    'ls | sh',
    'ls\nrm x',
    'ls\n',
    'ls $(rm x)',
    'ls `rm x`',
    'ls > x',
    'lsof',
    'ls &',
  ],
  ...['git branch -D main', 'git log -p', 'git log --output=x', 'git diff', 'git -c a=b status', 'X=1 ls'],
  ...[
    'cat .env',
    'cat prod.env',
    'cat .e*',
    'cat ".e"nv',
    'cat a/../../b',
    'cat /etc/passwd',
    'cat ~/a',
    'env',
  ],
  ...['cat config/secrets.yaml', 'head server.PEM', 'cat a/.npmrc', "sed -n '1,2p' a -i", 'tail -f a'],
  ['Bash', { command: 'ls', dangerouslyDisableSandbox: true }],
  ['Bash', { command: 'cat config' }, '/sample/.ssh'],
  ['run_shell_command', { command: 'cat config', dir_path: '.git' }],
  ...[
    '.env',
    '.ENV.local',
    'deploy/id_rsa',
    'tls.key',
    '.git/config',
    '.netrc',
    '~/notes',
    'a/../../b',
    '/sample/project-2/a',
  ].map((file_path) => ['Read', { file_path }]),
  ['Read', { file_path: '/sample/project/../b' }],
  ['read_file', { file_path: 'credentials.json' }],
  ['Grep', { pattern: '^KEY=a', path: '.env' }],
  ...['/home/sample/**', '../**', '~/*', '{src,/home}/*', 'src/../../*'].map((pattern) => [
    'Glob',
    { pattern },
  ]),
  ['read_file', { absolute_path: '/home/sample/notes' }],
  ['Read', { file_path: ' /home/sample/notes' }],
  content({ path: '.' }).concat('/sample/three.js'),
  content({}),
  content({ glob: '.e*' }),
  content({ glob: '{.e*,*.ts}' }),
  content({ glob: '!*.ts' }),
  content({ glob: '*', type: 'ts' }),
  content({ path: '/sample', glob: '*.ts' }),
  ['grep_search', { pattern: '.' }],
  ['read_many_files', { include: ['**/*'] }],
  ['Write', { file_path: 'a.ts', content: '' }],
  ['replace', { file_path: 'a.ts', old_string: 'a', new_string: 'b' }],
  ['apply_patch', { command: '*** Begin Patch' }],
  ['WebFetch', { url: 'https://example.com' }],
  ['mcp__files__read', { path: 'a' }],
  ['constructor', {}],
];

test('the first release’s starter policy is still a whole config', () => {
  expect(problems(POLICY, { env: { CODER_KEY: keyOf('coder') } })).toEqual([]);
});

test('looking at the project is allowed, and secrets, changes and all else are asked about', async () => {
  const decide = await setUp();
  for (const one of ALLOWED) expect.soft(await decide(one), JSON.stringify(one)).toBe('allow');
  for (const one of ASKED) expect.soft(await decide(one), JSON.stringify(one)).toBe('ask');
});

test('no allowed command stays allowed with a shell operator put anywhere in it', async () => {
  const decide = await setUp();
  const commands = fc.constantFrom(...ALLOWED.filter((one) => typeof one === 'string'));
  const operators = fc.constantFrom(...';&|<>$`()*?~\\"\n\r#!{');
  await fc.assert(
    fc.asyncProperty(commands, operators, fc.nat(), async (command, operator, place) => {
      const at = place % (command.length + 1);
      expect(await decide(command.slice(0, at) + operator + command.slice(at))).toBe('ask');
    }),
    { seed: 8, numRuns: 100 },
  );
});

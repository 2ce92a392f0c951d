import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { callOf } from '../../src/cli/hooks/call.ts';
import { hostOf } from '../../src/cli/hooks/hosts.ts';
import { STARTER_POLICY } from '../../src/cli/hooks/policy.ts';
import { needsOf } from '../../src/policy/coding/needs.ts';
import { problems } from '../config/support.ts';
import { keyOf } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';
import { ALWAYS_ASK } from './commands.ts';

const FOLDER = '/work/design-tokens';
const ALLOW = 'Allow for this session';

async function setUp({ on = 'slack', first = [], programs = undefined } = {}) {
  const { agents, tools, rules } = parse(STARTER_POLICY);
  const coder = { ...agents.coder, key: keyOf('coder'), owner: 'ana', approvers: ['ana'] };
  const world = await startWorld({
    on,
    config: { agents: { coder }, tools, rules: [...first, ...rules], programs },
  });
  const call = (tool, args, host = 'Claude Code') =>
    world.agent('coder').submit({
      tool,
      args: { cwd: FOLDER, ...args },
      session: { id: host.replace(' ', ''), host, folder: FOLDER },
    });
  return { world, call, run: (command, host?) => call('shell.run', { command }, host) };
}

test('the starter policy is a whole config, with no regular expression', () => {
  expect(problems(STARTER_POLICY, { env: { CODER_KEY: keyOf('coder') } })).toEqual([]);
  expect(STARTER_POLICY).not.toContain('matches(');
});

test.each([
  ['needs.nothing', '"true"', 'should get ask'],
  ['"Codex"', '"codex"', 'should get deny'],
])('its own tests refuse it with %s changed to %s', (before, after, failure) => {
  const found = problems(STARTER_POLICY.replace(before, after), { env: { CODER_KEY: keyOf('coder') } });
  expect(JSON.stringify(found)).toContain(failure);
});

describe.each(PLATFORMS)('on %s', (on) => {
  test('an ordinary session raises two cards, and the last says which part needs a person', async () => {
    const { world, call, run } = await setUp({ on });
    const steps = [
      () => run('ls && git status && git diff | head'),
      () => call('file.read', { file_path: `${FOLDER}/src/tokenizer.js` }),
      () => call('file.search', { pattern: 'parse', output_mode: 'content' }),
      () => run('npm ci'),
      () => call('file.edit', { file_path: `${FOLDER}/src/tokenizer.js` }),
      () => run('npm test 2>&1 | tail -20'),
      () => call('file.patch', { command: '*** Begin Patch\n*** Add File: test/a.js\n+a\n*** End Patch' }),
      () => run('git checkout -b fix && git add -A && git commit -m "Mend the tokenizer"'),
      () => run('npm test && git push -u origin fix'),
    ];
    const cards = [];
    for (const step of steps) {
      const { state, decision } = await step();
      if (state !== 'pending') continue;
      const card = await world.chat.card(
        '@ana',
        new RegExp(`(?=.*${decision.reason})(?=.*may answer)`, 'is'),
      );
      cards.push(decision.reason);
      if (cards.length < 2) await world.chat.as('ana').press(card, ALLOW);
      else expect(card.buttons.map(({ label }) => label)).not.toContain(ALLOW);
    }
    expect(cards).toEqual([
      'it installs packages, and edits files or runs programs in the folder',
      'git push publishes work',
    ]);
  });
});

test('no grant lets a command pass that must always ask, nor one that an operator singles out', async () => {
  const first = [{ tools: ['shell.run'], when: '"alembic" in needs.programs', decision: 'ask' }];
  const { world, run } = await setUp({ first, programs: { shipit: 'publishes' } });
  await run('npm ci && make && curl https://example.com > /tmp/a.txt');
  await world.chat.as('ana').press(await world.chat.card('@ana', /may answer/), ALLOW);
  expect((await run('make test')).state).toBe('allowed');
  for (const command of [
    ...Object.values(ALWAYS_ASK).map(([one]) => one),
    'nice shipit',
    'env A=1 alembic upgrade head',
  ])
    expect.soft((await run(command)).state, command).toBe('pending');
});

test('a shell left open for input is denied where the host can type into it', async () => {
  const { run } = await setUp();
  expect(await run('bash', 'Codex')).toMatchObject({
    state: 'denied',
    decision: { reason: expect.stringContaining('Send each command by itself') },
  });
  expect((await run('bash -c ls', 'Codex')).state).toBe('allowed');
  expect((await run('bash')).state).toBe('pending');
});

function summary(call, folder) {
  const { asks, permissions } = needsOf(call, folder);
  return asks.length > 0 ? 'asks' : permissions.map((one) => Object.values(one).join(' ')).join(', ');
}

test.each([
  ['/shop', 'file.read', { file_path: '/shop/src/../.gitignore' }, ''],
  ['/secrets', 'file.read', { file_path: '/secrets/notes.txt' }, ''],
  ['/shop', 'file.read', { file_path: '/shop/.ENV.local' }, 'asks'],
  ['/shop', 'file.read', { file_path: '/shop/../shop-2/a.ts' }, 'read /shop-2'],
  ['/shop', 'file.read', { file_path: ' /srv/a.ts' }, 'read /srv'],
  ['/shop', 'file.read', { file_path: '../a.ts', dir_path: '/srv/a' }, 'read /srv'],
  ['/shop', 'file.read', { absolute_path: '/srv/a.ts' }, 'asks'],
  ['/shop', 'file.write', { file_path: '/shop/.claude/settings.local.json' }, 'asks'],
  ['/shop', 'file.write', { file_path: '/home/ana/.claude/plans/a.md' }, 'write /home/ana/.claude/plans'],
  ['/shop', 'file.patch', { command: '*** Update File: a.ts\n*** Move to: ../srv/a.ts' }, 'work, write /srv'],
  ['/shop', 'file.patch', { command: '*** Add File: a.ts', dir_path: '/srv' }, 'write /srv'],
  ['/shop', 'file.patch', { command: '*** Delete File: /srv/a.ts' }, 'asks'],
  ['/shop', 'file.list', { pattern: '**/*.{ts,tsx}' }, ''],
  ['/shop', 'file.list', { pattern: '{src,/srv}/*' }, 'read /srv'],
  ['/shop', 'file.list', { pattern: '^KEY=a', path: '/shop/.env' }, 'asks'],
  ['/shop', 'file.search', { pattern: 'a', glob: '{.e*,*.ts}' }, 'asks'],
  ['/shop', 'file.search', { pattern: 'API_KEY' }, 'asks'],
  ['/shop', 'file.search', { pattern: 'API_KEY', glob: '*.ts' }, ''],
  ['/shop', 'shell.run', { command: 'cat a.txt', dir_path: '/srv' }, 'read /srv'],
  ['/shop', 'shell.run', { command: 'ls', dangerouslyDisableSandbox: true }, 'asks'],
  ['C:\\work\\shop', 'file.list', { pattern: 'C:/Users/user1/**' }, 'read C:/Users/user1'],
  ['C:\\work\\shop', 'file.read', { file_path: 'c:\\Work\\SHOP\\src\\a.ts' }, ''],
  ['C:\\work\\shop', 'file.read', { file_path: 'src\\..\\..\\a.ts' }, 'read C:/work'],
  ['C:\\work\\shop', 'file.read', { file_path: '.env. ' }, 'asks'],
  ['C:\\work\\shop', 'file.read', { file_path: '.env::$DATA' }, 'asks'],
  ['C:\\work\\shop', 'file.read', { file_path: '\\\\files\\team\\a.txt' }, 'read //files/team'],
  ['C:\\work\\shop', 'shell.run', { command: 'cat ..\\..\\a.txt' }, 'asks'],
  ['C:\\work\\shop', 'shell.run', { command: 'git status && cat src/a.ts' }, ''],
  ['C:\\work\\shop', 'shell.run', { command: 'cd "C:\\work\\shop" && cat /c/work/shop/a.ts' }, ''],
  ['C:\\work\\shop', 'shell.run', { command: 'cat "..\\a.txt"' }, 'read C:/work'],
  ['C:\\work\\shop', 'shell.run', { command: 'echo "a\\"; git push; echo \\""' }, 'asks'],
  ['C:\\work\\shop', 'shell.run', { command: 'ls env:' }, 'asks'],
  ['C:\\work\\shop', 'shell.run', { command: 'Get-Content .\\src\\a.ts | Select-Object -First 9' }, ''],
  ['C:\\work\\shop', 'shell.run', { command: 'Get-Content ..\\a.txt' }, 'read C:/work'],
  ['C:\\work\\shop', 'shell.run', { command: 'Get-Content a.txt; r\\m -r src' }, 'asks'],
  ['C:\\work\\shop', 'shell.run', { command: 'Get-ChildItem .env | cat' }, 'asks'],
  ['C:\\work\\shop', 'shell.run', { command: 'ls | rm' }, 'asks'],
])('in %s, %s of %j needs "%s"', (cwd, tool, args, right) => {
  expect(summary({ tool, args: { cwd, ...args } }, cwd)).toBe(right);
});

test.each(['cwd', 'dir_path', 'file_path'])('a %s of 100 kB is refused unread', (name) => {
  const args = { file_path: 'a.ts', [name]: 'a/'.repeat(50_000) };
  expect(needsOf({ tool: 'file.read', args }, '/shop').asks.join()).toContain('too long');
});

test('a link that a command names is followed', () => {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-links-')));
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  const [cwd, outside] = [`${top}/shop`, `${top}/outside`];
  for (const folder of [`${cwd}/src`, `${outside}/deep`]) fs.mkdirSync(folder, { recursive: true });
  for (const file of [`${outside}/a.txt`, `${cwd}/.env`, `${cwd}/README.md`]) fs.writeFileSync(file, '');
  const links = {
    'notes.txt': '../outside/a.txt',
    'my notes.doc': 'notes.txt',
    'src/far.csv': `${outside}/a.txt`,
    vendor: '../outside/deep',
    settings: '.env',
    'guide.md': 'README.md',
    broken: '../outside/new.txt',
    loop: 'loop',
  };
  for (const [link, target] of Object.entries(links)) fs.symlinkSync(target, `${cwd}/${link}`);
  const hooked = (tool_input, tool_name = 'Bash') =>
    callOf(hostOf('claude-code'), { tool_name, tool_input, cwd }, cwd);
  const judged = (command) => summary(hooked({ command }), cwd);

  for (const command of [
    ...[
      'cat notes.txt',
      'cat no"te"s.txt',
      'cat my\\ notes.doc',
      'head *.txt',
      'wc < ./notes.txt',
      `cat ${cwd}/notes.txt`,
    ],
    ...[
      'cd src && cat far.csv',
      'cat */*.csv',
      'for f in notes; do cat $f.txt; done',
      'cat ../shop/notes.txt',
    ],
    ...['cat vendor/../a.txt', "find . -name '*.csv' | xargs cat"],
  ])
    expect.soft(judged(command), command).toBe(`read ${outside}`);
  expect(summary(hooked({ file_path: 'vendor/../a.txt' }, 'Read'), cwd)).toBe(`read ${outside}`);
  expect(judged('echo a > broken')).toBe(`write ${outside}`);
  expect(judged('cat settings')).toBe('asks');
  expect(judged('cat guide.md loop; echo notes.txt')).toBe('');

  expect(hooked({ command: 'cat README.md' }).args).toEqual({ command: 'cat README.md', cwd });
  const { args, inputOf } = hooked({ command: 'cat notes.txt' });
  expect(inputOf(args)).toEqual({ command: 'cat notes.txt' });
  expect(() => hooked({ command: 'ls', links: {} })).toThrow('only the hook may report');
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { statesIn } from '../client/support.ts';
import { HOSTS, startComputer } from './computer.ts';

const verdicts = ({ code, stdout }) => [code, ...stdout.match(/(?<=: )(active|NOT ACTIVE)/g)];

test('install finds the three hosts, and succeeds only once Codex trusts the hook', async () => {
  const { signoff, run, home, write } = await startComputer('codex');
  const own = { hooks: [{ type: 'command', command: 'echo mine' }] };
  write(path.join(home, '.codex/hooks.json'), { hooks: { PreToolUse: [own] } });

  const untrusted = await signoff(['hook', 'install']);
  expect(verdicts(untrusted), untrusted.stdout).toEqual([1, 'active', 'NOT ACTIVE', 'active']);
  expect(untrusted.stdout).toContain('until you trust it');
  expect(verdicts(await signoff(['hook', 'install', 'codex', '--trust']))).toEqual([0, 'active']);
  expect(verdicts(await signoff(['hook', 'check']))).toEqual([0, 'active', 'active', 'active']);
  const config = fs.readFileSync(path.join(home, '.codex/config.toml'), 'utf8');
  expect(config).toContain("# The person's own comment");
  expect(config).toContain('pre_tool_use:1:0');
  expect(config).not.toContain('pre_tool_use:0:0');

  // An upgrade, after which Signoff is somewhere else.
  const installed = path.resolve(inject('main'), '../../..');
  const moved = fs.mkdtempSync(`${installed}-`);
  fs.cpSync(installed, moved, { recursive: true });
  const again = await run([
    process.execPath,
    path.join(moved, 'dist/cli/main.js'),
    'hook',
    'install',
    'codex',
  ]);
  expect(verdicts(again)).toEqual([0, 'active']);
  fs.rmSync(moved, { recursive: true });
  expect((await signoff(['hook', 'check', 'codex'])).stdout).toContain('cannot start');
});

test('check says when a host has stopped running the hook', async () => {
  const { signoff, home, project, write } = await startComputer('codex');
  await signoff(['hook', 'install', '--trust']);
  const change = (file, edit) =>
    write(path.join(home, file), edit(fs.readFileSync(path.join(home, file), 'utf8')));
  const untrusted = await signoff(['hook', 'check', 'gemini'], { cwd: home });
  expect(untrusted).toMatchObject({ code: 1, stdout: expect.stringContaining('trust the folder') });

  change('.claude/settings.json', (text) => text.replace('{', '{"disableAllHooks": true,'));
  change('.codex/hooks.json', (text) => text.replace('--wait 3600', '--wait 60'));
  write(path.join(project, '.gemini/settings.json'), { hooksConfig: { enabled: false } });
  const checked = await signoff(['hook', 'check']);
  expect(verdicts(checked)).toEqual([1, 'NOT ACTIVE', 'NOT ACTIVE', 'NOT ACTIVE']);
  expect(checked.stdout).toMatch(/disableAllHooks.*until you trust it.*hooksConfig/s);
});

// `script` gives the command a terminal. Its options are those of util-linux.
test.runIf(process.platform === 'linux')(
  'at a terminal, install asks for Codex’s trust and logs in',
  async () => {
    const { world, env, project, session } = await startComputer('codex', { agent: { users: ['ana'] } });
    Object.assign(env, { SIGNOFF_KEY: '', SIGNOFF_URL: '' });
    const command = `${process.execPath} ${inject('main')} hook install codex`;
    const terminal = spawn('script', ['-qec', command, '/dev/null'], { cwd: project, env });
    onTestFinished(() => void terminal.kill());
    const closed = once(terminal, 'close');
    let screen = '';
    terminal.stdout.on('data', (text) => {
      screen += text;
    });
    for (const [asked, typed] of [
      ['[y/N]', 'y'],
      ['name the agent', 'coder'],
      ['server’s address', world.url],
    ]) {
      await expect.poll(() => screen).toContain(asked);
      terminal.stdin.write(`${typed}\n`);
    }
    await expect.poll(() => screen).toContain('press Connect');
    const ana = world.chat.as('ana');
    await ana.press(await ana.type('@ana', /\/signoff (login \S+)/.exec(screen)[1]), 'Connect');
    expect(await closed, screen).toEqual([0, null]);

    await session(HOSTS.codex.shell('pwd'));
    expect(await statesIn(world)).toEqual(['completed']);
  },
);

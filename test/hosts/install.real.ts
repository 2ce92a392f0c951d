import fs from 'node:fs';
import path from 'node:path';
import { expect, inject, test } from 'vitest';
import { storedKeys } from '../../src/client/stored-keys.ts';
import { statesIn } from '../client/support.ts';
import { HOSTS, startComputer } from './computer.ts';

const verdicts = ({ code, stdout }) => [code, ...stdout.match(/(?<=: )(active|NOT ACTIVE)/g)];

test('install finds the three hosts, and succeeds only once Codex trusts the hook', async () => {
  const { signoff, run, home, write } = await startComputer('codex');
  const own = { hooks: [{ type: 'command', command: 'echo mine' }] };
  write(
    path.join(home, '.codex/hooks.json'),
    `\uFEFF${JSON.stringify({ hooks: { PreToolUse: [own] } })}\r\n`,
  );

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
  write(path.join(project, '.claude/settings.json'), '\uFEFF{"disableAllHooks": true}');
  expect(verdicts(await signoff(['hook', 'check', 'claude-code']))).toEqual([1, 'NOT ACTIVE']);
  fs.rmSync(path.join(project, '.claude'), { recursive: true });

  change('.claude/settings.json', (text) => text.replace('{', '{"disableAllHooks": true,'));
  change('.codex/hooks.json', (text) => text.replace('--wait 3600', '--wait 60'));
  write(path.join(project, '.gemini/settings.json'), { hooksConfig: { enabled: false } });
  const checked = await signoff(['hook', 'check']);
  expect(verdicts(checked)).toEqual([1, 'NOT ACTIVE', 'NOT ACTIVE', 'NOT ACTIVE']);
  expect(checked.stdout).toMatch(/disableAllHooks.*until you trust it.*hooksConfig/s);
});

test.runIf(process.platform === 'linux')(
  'at a terminal, install asks for Codex’s trust and logs in, and again once the key has ended',
  async () => {
    const { world, env, session, atTerminal } = await startComputer('codex', { agent: { users: ['ana'] } });
    Object.assign(env, { SIGNOFF_KEY: '', SIGNOFF_URL: '' });
    const ana = world.chat.as('ana');
    async function install(...dialogue) {
      const { screen, type, closed } = atTerminal(`${process.execPath} ${inject('main')} hook install codex`);
      for (const [asked, typed] of dialogue) {
        await expect.poll(screen).toContain(asked);
        type(typed);
      }
      await expect.poll(screen).toContain('press Connect');
      await ana.press(await ana.type('@ana', /\/signoff (login \S+)/.exec(screen())[1]), 'Connect');
      expect(await closed, screen()).toEqual([0, null]);
    }
    await install(['[y/N]', 'y'], ['name the agent', 'coder'], ['server’s address', world.url]);
    await world
      .withKey(storedKeys({ XDG_CONFIG_HOME: path.join(env.HOME, '.config') })[0].key)
      .delete('/v1/key');
    await install(['key has ended', 'coder']);

    await session(HOSTS.codex.shell('pwd'));
    expect(await statesIn(world)).toEqual(['completed']);
  },
);

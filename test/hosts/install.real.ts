import fs from 'node:fs';
import path from 'node:path';
import { expect, inject, test } from 'vitest';
import { startComputer } from './computer.ts';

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

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, onTestFinished, test } from 'vitest';
import { isOurs } from '../../src/cli/hooks/install/entries.ts';
import { SettingsFile } from '../../src/cli/hooks/install/settings-file.ts';

const OURS = { type: 'command', command: '/home/a/.config/signoff/hook codex' };
const PRINTED = {
  type: 'command',
  command: "/usr/bin/node '/my tools/dist/cli/main.js' hook codex --wait 60",
};
const THEIRS = { type: 'command', command: 'echo mine' };

function fileWith(content) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-settings-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const file = path.join(folder, 'settings.json');
  fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  return file;
}

function put(file, entry) {
  const settings = new SettingsFile(file, 'codex');
  settings.put('Stop', entry);
  return { wrote: settings.save(), text: fs.readFileSync(file, 'utf8') };
}

test('comments, large numbers, a link and the mode stay, and a second install writes nothing', () => {
  const file = fileWith('{\n\t// Mine\n\t"id": 12345678901234567890\n}\n');
  fs.chmodSync(file, 0o640);
  fs.symlinkSync(file, `${file}.link`);
  const { text } = put(`${file}.link`, OURS);
  expect(text).toContain('{\n\t// Mine\n\t"id": 12345678901234567890,\n\t"hooks": {\n\t\t"Stop"');
  expect(fs.readFileSync(file, 'utf8')).toBe(text);
  expect(fs.statSync(file).mode & 0o777).toBe(0o640);
  expect(put(file, OURS)).toEqual({ wrote: false, text });
});

test.each([
  ['is added last', [{ hooks: [THEIRS] }], OURS, [{ hooks: [THEIRS] }, { hooks: [OURS] }]],
  ['replaces a printed one', [{ hooks: [PRINTED, THEIRS] }], OURS, [{ hooks: [OURS, THEIRS] }]],
  ['is there once', [{ hooks: [OURS] }, { hooks: [PRINTED] }], OURS, [{ hooks: [OURS] }]],
  [
    'covers every tool',
    [{ matcher: 'Bash', hooks: [THEIRS, OURS] }],
    OURS,
    [{ matcher: 'Bash', hooks: [THEIRS] }, { hooks: [OURS] }],
  ],
  ['is removed', [{ hooks: [OURS] }], undefined, undefined],
  [
    'leaves the next group in its position',
    [{ hooks: [OURS] }, { hooks: [THEIRS] }],
    undefined,
    [{ hooks: [] }, { hooks: [THEIRS] }],
  ],
])('the entry %s', (_, before, entry, after) => {
  const { text } = put(fileWith({ model: 'm', hooks: { Stop: before, Other: [] } }), entry);
  expect(JSON.parse(text)).toEqual({ model: 'm', hooks: { Stop: after, Other: [] } });
});

test.each([
  ['{\n"a": 1\n"b": 2}', 'not valid JSON at line 3'],
  ['[]', 'must hold an object'],
  ['{"hooks": {"Stop": {}}}', 'must be a list'],
])('%j is left alone', (text, why) => {
  const file = fileWith(text);
  expect(() => put(file, OURS)).toThrow(why);
  expect(fs.readFileSync(file, 'utf8')).toBe(text);
});

test('an empty file is taken, and another program’s hook is not taken for ours', () => {
  expect(parse(put(fileWith(''), OURS).text)).toEqual({ hooks: { Stop: [{ hooks: [OURS] }] } });
  const commands = [
    'npx signoff hook codex',
    'audit hook codex',
    'signoff hook gemini',
    'signoff hook codex2',
  ];
  expect(commands.filter((command) => isOurs(command, 'codex'))).toEqual(['npx signoff hook codex']);
});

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
  fs.writeFileSync(file, content.constructor === Object ? JSON.stringify(content) : content);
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
  ['{"hooks": {},\n"hooks": {}}', '"hooks" a second time at line 2'],
  ['{"hooks": {"Stop": [], "Stop": []}}', '"Stop" a second time'],
  [Buffer.from('{"name": "café"}', 'latin1'), 'not UTF-8'],
])('%j is left alone', (text, why) => {
  const file = fileWith(text);
  expect(() => put(file, OURS)).toThrow(why);
  expect(fs.readFileSync(file)).toEqual(Buffer.from(text));
});

test('CRLF stays, and a byte order mark goes, since Codex and Gemini read no file that has one', () => {
  const { text } = put(fileWith('\uFEFF{\r\n  "model": "m"\r\n}\r\n'), OURS);
  expect(JSON.parse(text)).toEqual({ model: 'm', hooks: { Stop: [{ hooks: [OURS] }] } });
  expect(text).not.toMatch(/[^\r]\n/);
  expect(put(fileWith(`\uFEFF${text}`), OURS)).toEqual({ wrote: true, text });
});

test('a read-only file is left alone, and a file with two names stays one file', () => {
  const file = fileWith('{}');
  fs.chmodSync(file, 0o444);
  expect(() => put(file, OURS)).toThrow(/is read-only.*--print-settings/);
  expect(fs.readFileSync(file, 'utf8')).toBe('{}');
  fs.chmodSync(file, 0o644);
  fs.linkSync(file, `${file}.other`);
  expect(put(file, OURS).text).toBe(fs.readFileSync(`${file}.other`, 'utf8'));
});

const [ours, theirs] = [OURS, THEIRS].map((entry) => JSON.stringify({ hooks: [entry] }));

test.each([
  [`{"Stop": [\n  ${theirs}, // Mine, too\n  ${ours}\n]}`, `{"Stop": [\n  ${theirs} // Mine, too\n]}`],
  [`{\n  "Stop": [${ours}],\n  // Mine\n  "Other": []\n}`, '{\n  // Mine\n  "Other": []\n}'],
])('the comments around an entry outlast it', (before, after) => {
  expect(put(fileWith(`{"hooks": ${before}}`)).text).toBe(`{"hooks": ${after}}`);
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

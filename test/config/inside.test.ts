import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { adviceOn } from '../../src/config/checks/advice.ts';
import { configSchema } from '../../src/config/schema/index.ts';
import { compileCondition, RULE_VARIABLES } from '../../src/policy/condition.ts';

const condition = compileCondition('args.path.inside(args.folder)', RULE_VARIABLES);
const inside = (path, folder) => condition({ args: { path, folder } });

test.each([
  ['/sample/drafts/a.txt', '/sample/drafts', true],
  ['/sample/drafts', '/sample/drafts/', true],
  ['/sample//drafts/./old/../a..txt', '/sample/drafts', true],
  ['/sample/drafts/../contract.txt', '/sample/drafts', false],
  ['/sample/drafts-2/a.txt', '/sample/drafts', false],
  ['/sample/Drafts/a.txt', '/sample/drafts', false],
  ['./drafts/a.txt', 'drafts', true],
  ['drafts/../contract.txt', 'drafts/', false],
  ['../drafts/a.txt', 'drafts', false],
  ['c:/sample/DRAFTS\\a.txt', 'C:\\sample\\drafts', true],
  ['C:\\sample\\drafts\\..\\contract.txt', 'C:\\sample\\drafts', false],
  ['C:\\sample\\drafts\\.. \\contract.txt', 'C:\\sample\\drafts', false],
  ['D:\\sample\\drafts\\a.txt', 'C:\\sample\\drafts', false],
  ['\\\\files\\team\\drafts\\a.txt', '\\\\files\\team\\drafts', true],
  // These depend on who opens them, so no allow rule matches, and a deny rule does.
  ['drafts/..\\contract.txt', 'drafts', undefined],
  ['drafts/%2e%2e/contract.txt', 'drafts', undefined],
  ['drafts/a.txt', '/sample/drafts', undefined],
  ['~/a.txt', '.', undefined],
  ['a.txt', '', undefined],
])('%s inside %s is %s', (path, folder, right) => {
  expect(inside(path, folder)).toBe(right);
});

test('a path that a link on this computer leads out of the folder is not inside it', () => {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-inside-'));
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  fs.mkdirSync(`${top}/drafts`);
  fs.symlinkSync(top, `${top}/drafts/up`);
  fs.symlinkSync(`${top}/new.txt`, `${top}/drafts/broken`);
  expect(inside(`${top}/drafts/new/a.txt`, `${top}/drafts`)).toBe(true);
  for (const way of ['up/contract.txt', 'broken', 'up/../a.txt'])
    expect(inside(`${top}/drafts/${way}`, `${top}/drafts`), way).toBeUndefined();
});

test('check points a rule that tests a path with startsWith to inside', () => {
  const advice = (when) =>
    adviceOn(configSchema.parse({ rules: [{ tools: ['*'], when, decision: 'allow' }] })).filter((note) =>
      note.includes('inside'),
    );
  expect(advice('args.path.startsWith("drafts/")')).toEqual([
    'Rule 1 tests args.path with startsWith, which a path with .. gets past. Write args.path.inside("drafts").',
  ]);
  expect(advice('args.to.all(one, one.startsWith("/srv/a"))')).toHaveLength(1);
  expect(advice('args.branch.startsWith("release/") && args.url.startsWith("/v1")')).toEqual([]);
});

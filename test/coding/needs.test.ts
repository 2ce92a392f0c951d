import { expect, test } from 'vitest';
import { needsOf } from '../../src/policy/coding/needs.ts';
import { covers } from '../../src/policy/coding/permissions.ts';

test('a file is judged by the folder in which the session began', () => {
  const needs = (tool, cwd) => needsOf({ tool, args: { cwd, file_path: 'a.ts' } }, '/shop').permissions;
  expect(needs('file.read', '/shop/src')).toEqual([]);
  expect(needs('file.edit', '/shop')).toEqual([{ kind: 'work' }]);
  expect(needs('file.read', '/shop-2')).toEqual([{ kind: 'read', folder: '/shop-2' }]);
});

test.each([
  ['write', '/data', 'read', '/data/a', true],
  ['read', '/data', 'write', '/data', false],
  ['read', '/data', 'read', '/data-2', false],
  ['read', '/', 'read', '/etc', false],
  ['read', '/home/ana', 'read', '/home/ana/mail', false],
  ['read', 'C:/Data', 'read', 'c:/data/a', true],
])('to %s %s covers to %s %s: %s', (kind, folder, needed, other, right) => {
  expect(covers({ kind, folder }, { kind: needed, folder: other })).toBe(right);
});

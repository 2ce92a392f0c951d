import { AppManifestUtils } from '@microsoft/app-manifest';
import { strFromU8, unzipSync } from 'fflate';
import { expect, test, vi } from 'vitest';
import { COMMANDS } from '../../src/chat/command-table.ts';
import { teamsManifest, teamsPackage } from '../../src/teams/manifest.ts';

const appId = '00000000-0000-0000-0000-000000000000';
function at(time, make) {
  vi.setSystemTime(time);
  try {
    return make();
  } finally {
    vi.useRealTimers();
  }
}

const files = at('2027-01-01T00:00:00Z', () => unzipSync(teamsPackage({ appId })));
const written = strFromU8(files['manifest.json']);

test('the manifest passes Microsoft’s schema, which does refuse a wrong one', async () => {
  const manifest = JSON.parse(written);
  expect(await AppManifestUtils.validateAgainstSchema(manifest)).toEqual([]);
  expect(await AppManifestUtils.validateAgainstSchema({ ...manifest, accentColor: 'green' })).not.toEqual([]);
});

test('without slash commands, the manifest passes the schema from before them', async () => {
  const manifest = teamsManifest({ appId, slashCommands: false });
  expect(manifest.manifestVersion).toBe('1.25');
  expect(await AppManifestUtils.validateAgainstSchema(manifest)).toEqual([]);
});

test('a package that is made later has a higher version, and any is above the first release’s', () => {
  const times = [
    '2027-01-09T00:00:09Z',
    '2027-01-09T00:00:10Z',
    '2027-01-09T23:59:59Z',
    '2027-01-10T00:00:00Z',
  ];
  const versions = ['1.0.0', ...times.map((time) => at(time, () => teamsManifest({ appId }).version))];
  expect([...new Set(versions)].sort(new Intl.Collator('en', { numeric: true }).compare)).toEqual(versions);
});

test('the committed manifest is the one that is generated (rewrite it with vitest -u)', async () => {
  await expect(written).toMatchFileSnapshot('../../manifests/teams/manifest.json');
});

test('the zip has the manifest and icons of the required sizes at its top level', () => {
  const size = (name) => [16, 20].map((offset) => Buffer.from(files[name]).readUInt32BE(offset));
  expect(Object.keys(files)).toEqual(['manifest.json', 'color.png', 'outline.png']);
  expect([size('color.png'), size('outline.png')]).toEqual([
    [192, 192],
    [32, 32],
  ]);
});

test('every command that has a slash in Slack is in every menu', () => {
  const wanted = COMMANDS.filter(({ slash }) => slash).map(({ name }) => name);
  for (const { commands } of teamsManifest({ appId }).bots[0].commandLists) {
    expect(commands.map(({ title }) => title)).toEqual(expect.arrayContaining([...wanted, 'help']));
  }
});

test('an app id that is not a GUID is refused', () => {
  expect(() => teamsPackage({ appId: 'signoff' })).toThrow('GUID');
});

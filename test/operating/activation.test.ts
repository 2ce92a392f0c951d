import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { startSignoff } from '../../src/app/index.ts';
import { postgresAvailable } from '../support/database.ts';
import { freePort } from '../support/postgres-cluster.ts';
import { merged, sampleConfig } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const DENIES_ALL = { rules: [{ tools: ['*'], decision: 'deny' }] };
const LIST = { tool: 'invoices.list', args: {} };

const versions = async (world) => (await world.sql('select from configs')).length;

/** Another server with a file of its own: the sample's, with these changes. */
async function startWith(world, changes, env = {}, stopAsked = undefined) {
  const file = path.join(world.folder, 'other.yaml');
  fs.writeFileSync(file, stringify(merged(sampleConfig(), changes), { aliasDuplicateObjects: false }));
  const logs = [];
  const readEnv = () => ({ ...world.env, SIGNOFF_CONFIG: file, ...env });
  const replica = await startSignoff(readEnv, { write: (line) => logs.push(line) }, stopAsked);
  onTestFinished(() => replica.stop());
  return { ...replica, logs };
}

describe.skipIf(!postgresAvailable)('beside a running replica', () => {
  test('a process that fails to start activates nothing', async () => {
    const world = await startWorld({ on: PLATFORMS, database: 'postgres' });
    const open = await world.biller.submit();
    for (const [env, cause, stopAsked] of [
      [{ SLACK_BOT_TOKEN: 'xoxb-sample-wrong' }, 'Slack refused SLACK_BOT_TOKEN'],
      [{ SLACK_APP_TOKEN: 'xapp-sample-wrong' }, 'Slack refused SLACK_APP_TOKEN'],
      [{ TEAMS_APP_PASSWORD: 'not-the-sample-password' }, 'TEAMS_APP_PASSWORD'],
      [{ PORT: new URL(world.url).port }, 'EADDRINUSE'],
      [{}, 'aborted', AbortSignal.abort()],
    ]) {
      await expect(startWith(world, DENIES_ALL, env, stopAsked)).rejects.toThrow(cause);
      expect(await versions(world), cause).toBe(1);
    }
    expect((await world.biller.read(open)).state).toBe('pending');
    // With the active config, an expired Teams secret keeps no server down.
    await startWith(world, {}, { TEAMS_APP_PASSWORD: 'not-the-sample-password' });
  });

  test('a request that comes during a start is judged by the new file', async () => {
    const world = await startWorld({ on: [], database: 'postgres' });
    const port = await freePort();
    const holdsFence = world.sql('select pg_advisory_xact_lock_shared(1, 0), pg_sleep(1.5)');
    const starting = startWith(world, DENIES_ALL, { PORT: String(port) });
    const early = world.agent('biller', { url: `http://127.0.0.1:${port}` });
    expect((await until(() => early.submit(LIST))).state).toBe('denied');
    await Promise.all([starting, holdsFence]);
  });

  test('a restart with a replaced file changes nothing and says so, and a reload of it rolls back', async () => {
    const world = await startWorld({ on: PLATFORMS, database: 'postgres' });
    await world.reload(DENIES_ALL);
    const rotated = { agents: { helper: { key: '${HELPER_KEY}' } } };
    await startWith(world, {});
    const stale = await startWith(world, {});
    expect((await world.agent('biller', stale).submit(LIST)).state).toBe('denied');
    expect(stale.logs.join('')).toMatch(/"file_version":1,"version":2.*was replaced/);
    await world.settled();
    for (const chat of [world.slack, world.teams])
      expect(chat.cards('@ana').filter(({ text }) => text.includes('old config file'))).toHaveLength(1);

    await stale.reload();
    expect((await world.biller.submit(LIST)).state).toBe('allowed');
    for (const chat of [world.slack, world.teams])
      await chat.card('@ana', /went back.*Version 3.*by a reload.*brought version 1 back and changed rules/s);
    for (const { logs } of [world, stale]) expect(logs.join('')).toMatch(/"version":3.*config is active/);

    // The same old file is no newer for having another value in a variable.
    await startWith(world, rotated, { HELPER_KEY: 'sample-first-key-0123456789' });
    await world.reload({});
    await startWith(world, rotated, { HELPER_KEY: 'sample-second-key-0123456789' });
    expect(await versions(world)).toBe(5);
  });

  test('a new file is activated by its start', async () => {
    const world = await startWorld({ on: [], database: 'postgres' });
    await startWith(world, DENIES_ALL);
    expect((await world.biller.submit(LIST)).state).toBe('denied');
  });
});

test('a single server follows its file back to an earlier text, after a stop and after kill -9', async () => {
  const world = await startWorld({ on: [], process: true });
  await world.reload(DENIES_ALL);
  await world.restart(() => world.writeConfig({ rules: sampleConfig().rules }));
  expect((await world.biller.submit(LIST)).state).toBe('allowed');
  await world.replicas[0].stop();
  world.replicas.pop();
  world.writeConfig(DENIES_ALL);
  await world.addReplica({ process: false });
  expect((await world.biller.submit(LIST)).state).toBe('denied');
});

test.each(PLATFORMS)('on %s, changes that come together are one message, which has no values', async (on) => {
  const world = await startWorld({ on });
  const { chat } = world;
  for (let count = 1; count <= 8; count++)
    await world.reload({ agents: { helper: { key: `sample-rotated-key-${count}-0123456789` } } });
  const { text } = await chat.card('@ana', 'config changed 8 times');
  expect(text).toMatch(/Version 9.*changed agents \(helper\).*And 3 earlier changes/s);
  expect(text).not.toContain('sample-rotated');
  await world.settled();
  expect([chat.cards('@ana').length, chat.cards('@ben').length]).toEqual([1, 0]);

  await world.advance(11 * 60_000);
  await world.reload(DENIES_ALL);
  await until(() => expect(chat.cards('@ana')).toHaveLength(2));
});

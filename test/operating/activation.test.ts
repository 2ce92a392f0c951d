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
});

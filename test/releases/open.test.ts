import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { VERSION } from '../../src/wire/version.ts';
import { DATABASE_KINDS, openFresh } from '../support/database.ts';
import { SIGNOFF } from '../support/replica.ts';
import { AUDIT_KEY } from '../support/sample.ts';
import { clockAheadBy, startWorld } from '../support/world.ts';
import { RELEASES, unpack } from './stored.ts';

const versions = fs.readdirSync(RELEASES).filter((name) => /^\d/.test(name));

test('this release has a stored database', () => expect(versions).toContain(VERSION));

test.each(versions.flatMap((version) => DATABASE_KINDS.map((kind) => [kind, version])))(
  'the %s database of %s opens whole, and its work goes on',
  async (kind, version) => {
    const folder = path.join(RELEASES, version);
    const stored = JSON.parse(fs.readFileSync(path.join(folder, `${kind}.json`), 'utf8'));
    async function prepare(database) {
      await unpack(database, folder);
      const opened = await openFresh(database);
      await opened.db.execute(clockAheadBy(stored.at - Date.now()));
      await opened.close();
    }
    const world = await startWorld({ database: kind, config: stored.config, env: stored.env, prepare });
    const { biller, chat } = world;

    for (const [id, record] of Object.entries(stored.calls))
      expect(await biller.read(id)).toMatchObject(record);
    expect(await biller.get('/v1/tasks/running')).toMatchObject(stored.task);
    expect((await world.sql('select count(*) from events'))[0].count).toBeGreaterThanOrEqual(stored.events);
    const { memories } = await biller.post('/v1/tasks/running/recall', {
      lease: stored.lease,
      query: 'invoices',
    });
    expect(memories).toMatchObject([{ text: 'Sends invoices on Mondays' }]);
    expect(await world.agent('helper').submit({ tool: 'invoices.list', args: {} })).toMatchObject({
      code: 'paused',
    });
    const status = await chat.as('ben').type('support', 'agent-status');
    expect(status.text).toMatch(/disabled/i);

    await chat.as('ana').raw.forge(status.raw, stored.approve);
    for (const id of ['pending', 'allowed'])
      expect((await biller.claim(id, { wait: 10 })).state).toBe('running');
    for (const id of ['running', 'unknown']) expect((await biller.report(id)).state).toBe('completed');

    const env = { SIGNOFF_URL: world.url, SIGNOFF_AUDIT_KEY: AUDIT_KEY };
    await promisify(execFile)(process.execPath, [...SIGNOFF, 'audit', 'verify'], { cwd: world.folder, env });
  },
);

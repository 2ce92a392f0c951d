import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { VERSION } from '../../src/wire/version.ts';
import { signoff } from '../audit/support.ts';
import { connect, logged, textOf } from '../mcp/support.ts';
import { issueTokens, startProvider } from '../runner/provider.ts';
import { dropTables, inside } from '../store/as-found.ts';
import { DATABASE_KINDS, openFresh } from '../support/database.ts';
import { SIGNOFF } from '../support/replica.ts';
import { AUDIT_KEY, REFUND } from '../support/sample.ts';
import { clockAheadBy, startWorld, until } from '../support/world.ts';
import { sendEvent } from '../triggers/support.ts';
import { LOCAL_ENV, PROVIDER_PORT, RELEASES, rowCounts, unpack } from './stored.ts';

const releases = fs
  .readdirSync(RELEASES, { withFileTypes: true })
  .flatMap((entry) => (entry.isDirectory() ? entry.name : []));

/** Rows that come and go as the server works, or that are known by what they do in the tests below. */
const NOT_COUNTED = ['jobs', 'notes'];

/** What the table `notes` of 8f1d33a becomes. */
const SPLIT_FROM_NOTES = {
  conversations: 4,
  summaries: 1,
  mcp_results: 1,
  teams_directory: 4,
  teams_activities: 1,
};

/** The server on a stored database, with its clock at the moment of storing. */
async function open(kind, release, change = async (_database) => {}) {
  const folder = path.join(RELEASES, release);
  const stored = JSON.parse(fs.readFileSync(path.join(folder, `${kind}.json`), 'utf8'));
  async function prepare(database) {
    await unpack(database, folder);
    await change(database);
    const opened = await openFresh(database);
    await opened.db.execute(clockAheadBy(stored.at - Date.now()));
    await opened.close();
  }
  const env = { ...stored.env, ...LOCAL_ENV };
  return { stored, world: await startWorld({ database: kind, config: stored.config, env, prepare }) };
}

async function backUpAndRestore({ env }) {
  const file = path.join(fs.mkdtempSync('node_modules/.cache/backup-'), 'released');
  onTestFinished(() => fs.rmSync(path.dirname(file), { recursive: true }));
  expect((await signoff({ DATABASE_URL: '', ...env }, 'backup', file)).code).toBe(0);
  await inside(env, dropTables);
  expect((await signoff({ DATABASE_URL: '', ...env }, 'restore', file)).code).toBe(0);
}

test('this release has a stored database', () => expect(releases).toContain(VERSION));

describe.each(DATABASE_KINDS)('the %s database', (kind) => {
  test.each(releases)('of %s opens whole, and its work goes on', async (release) => {
    const { stored, world } = await open(kind, release);
    const { biller, chat } = world;

    for (const { agent, id, record } of stored.records.calls)
      expect(await world.agent(agent).read(id)).toMatchObject(record);
    for (const { agent, id, record } of stored.records.tasks) {
      // It is put into words at each read, so a later release may say it better.
      const { state_reason: _, ...fixed } = record;
      expect(await world.agent(agent).get(`/v1/tasks/${id}`)).toMatchObject(fixed);
    }
    const rows = await rowCounts(world);
    for (const [table, count] of Object.entries(stored.rows))
      if (!NOT_COUNTED.includes(table)) expect(rows[table], table).toBeGreaterThanOrEqual(count);

    const { memories } = await biller.post('/v1/tasks/running/recall', {
      lease: stored.lease,
      query: 'invoices',
    });
    expect(memories).toMatchObject([{ text: 'Sends invoices on Mondays' }]);
    expect(await world.agent('helper').submit({ tool: 'invoices.list', args: {} })).toMatchObject({
      code: 'paused',
    });
    const status = await chat.as('ben').type('support', 'agent-status yearly');
    expect(status.text).toMatch(/disabled/i);

    await chat.as('ana').raw.forge(status.raw, stored.approve);
    for (const id of ['pending', 'allowed'])
      expect((await biller.claim(id, { wait: 10 })).state).toBe('running');
    for (const id of ['running', 'unknown']) expect((await biller.report(id)).state).toBe('completed');

    const env = { SIGNOFF_URL: world.url, SIGNOFF_AUDIT_KEY: AUDIT_KEY };
    await promisify(execFile)(process.execPath, [...SIGNOFF, 'audit', 'verify'], { cwd: world.folder, env });
  });

  test.each([
    ['as it was stored', undefined],
    ['restored from a backup', backUpAndRestore],
  ])('of 8f1d33a, %s, recalls in German and Japanese', async (_how, change) => {
    const { world } = await open(kind, '8f1d33a', change);
    await world.admin.post('/admin/commands', { command: 'resume', target: 'hooked' });
    const hooked = world.agent('hooked');
    const task = await hooked.startTask({ owner: 'ana', channel: null });
    for (const query of ['東京', 'GARTENSTRASSE', 'wohnen']) {
      const { memories } = await hooked.post(`${task.path}/recall`, { lease: task.lease, query });
      expect(memories).toMatchObject([{ text: 'Wohnt in der Gartenstraße, 東京に住んでいる' }]);
    }
  });

  test.each(releases.filter((name) => name !== '0.1.0'))('of %s still bears on new work', async (release) => {
    const provider = await startProvider(PROVIDER_PORT);
    issueTokens(provider, 1);
    provider.tokens = { has: (token) => token !== 'sample-access-token-1', add() {} };
    const { stored, world } = await open(kind, release);
    const { biller, admin, chat } = world;
    const payer = world.agent('payer');
    const refund = (invoice, amount) => biller.submit({ args: { invoice, amount } });

    if (stored.rows.notes) expect(await rowCounts(world)).toMatchObject(SPLIT_FROM_NOTES);
    if (stored.personal) {
      const { key, session } = stored.personal;
      const edit = { tool: 'file.edit', args: { cwd: session.folder, file_path: 'b.ts' }, session };
      expect(await world.withKey(key).submit(edit)).toMatchObject({ snapshot: { approval_mode: 'grant' } });
    }
    expect(await refund('refused', 140)).toMatchObject({ state: 'denied', note: 'Ask the customer first' });
    expect((await biller.read('refused')).notes).toEqual([
      { person: 'ben', decision: 'deny', text: 'Ask the customer first' },
    ]);
    expect((await biller.read('half-approved')).notes).toEqual([
      { person: 'ben', decision: 'approve', text: 'Fine by me' },
    ]);
    expect(await refund('granted', 170)).toMatchObject({ snapshot: { approval_mode: 'grant' } });
    expect((await refund('unknown', 8)).decision.reason).toContain('may already have happened');
    const { within } = await payer.startTask();
    expect((await payer.submit({ tool: 'tips.give', args: {}, ...within })).decision.reason).toContain(
      'limit',
    );
    expect(await payer.submit({ tool: 'leaked.pay', args: {} })).toMatchObject({ code: 'revoked' });
    expect(await world.agent('retired').submit()).toMatchObject({ code: 'revoked' });
    expect(await sendEvent(world, { id: 'TICKET-1', version: 2 })).toMatchObject({ outcome: 'duplicate' });
    expect((await payer.get('/v1/schedules')).schedules).toMatchObject([{ outcome: 'A sample request' }]);
    const { context } = await biller.post('/v1/tasks/running/recall', { lease: stored.lease });
    const said = ['A sample message', ...(stored.rows.messages > 1 ? ['A sample reply'] : [])];
    expect(context.map(({ text }) => text).sort()).toEqual(said);
    expect((await chat.as('ana').type('@ana', 'memory')).text).toContain('東京');

    // The provider takes only the refresh token that it gave out last, which is nowhere but in the database.
    const payment = await payer.submit({ tool: 'bank.pay', args: { ...REFUND, amount: 1 }, ...within });
    expect(await payer.read(payment, 30)).toMatchObject({ state: 'verified' });

    await admin.post('/admin/commands', { command: 'restore', target: 'lapsed' });
    expect(await payer.get('/v1/tasks/locked-out')).toMatchObject({ state: 'running' });

    await logged(world, 'sample', 'is connected');
    const before = (await rowCounts(world)).calls;
    const retry = await (await connect(world, { agent: 'payer', wait: 0 })).call('sample_simple_text');
    expect(textOf(retry)).toMatch(/approval/i);
    expect((await rowCounts(world)).calls).toBe(before);

    const metrics = await fetch(`${world.url}/metrics`, {
      headers: { authorization: `Bearer ${AUDIT_KEY}` },
    });
    expect(await metrics.text()).toContain('signoff_calls_total{agent="crowd"} 23');

    await world.advance(stored.at - Date.now() + 120_000);
    await until(() => expect(provider.sentTo('POST /notices')).toHaveLength(2));
  });
});

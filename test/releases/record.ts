// Stores a database of this release, of each kind: RECORD_RELEASE=1 npm test
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { VERSION } from '../../src/wire/version.ts';
import { merged, REFUND, sampleConfig } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';
import { pack, RELEASES } from './stored.ts';

const config = merged(sampleConfig(), {
  agents: { biller: { lease: '1h' } },
  tools: { 'refunds.create': { timeout: '1h' } },
  schedules: {
    yearly: { agent: 'helper', cron: '0 9 1 7 *', timezone: 'UTC', outcome: 'A sample schedule' },
  },
});
const env = { SIGNOFF_LEDGER_KEY: 'sample-ledger-key-0123456789' };

test.each(['postgres', 'embedded'])('records the %s database', async (kind) => {
  const world = await startWorld({ database: kind, config, env });
  const { biller, admin, chat } = world;
  const refund = (call_id, amount, fields) =>
    biller.submit({ call_id, args: { ...REFUND, invoice: call_id, amount }, ...fields });

  const task = await biller.startTask({ task_id: 'running' });
  await biller.post(`${task.path}/heartbeat`, { lease: task.lease, step: 'listed', snapshot: { page: 2 } });
  await refund('pending', 120, task.within);
  const approve = chat.actionOf(await chat.card('billing', 'pending'), 'Approve');
  await refund('allowed', 5);
  await refund('running', 6, { claim_id: 'attempt-1' });
  await biller.report(await refund('completed', 7, { claim_id: 'attempt-1' }), 'succeeded', {
    evidence: { receipt: 'é😀' },
  });
  await biller.report(await refund('unknown', 8, { claim_id: 'attempt-1' }), 'unknown');
  await refund('malformed', -1);
  await biller.post('/v1/memories', { owner: 'ana', text: 'Sends invoices on Mondays', scope: 'channel' });
  await admin.post('/admin/commands', { command: 'pause', target: 'helper' });
  await admin.post('/admin/commands', { command: 'schedule-disable', target: 'yearly' });
  await world.settled();

  const calls = {};
  for (const id of ['pending', 'allowed', 'running', 'completed', 'unknown', 'malformed'])
    calls[id] = await biller.read(id);
  const { durations: _, ...record } = await biller.get(task.path);
  const [{ events }] = await world.sql('select count(*) as events from events');
  expect(record.state).toBe('waiting_for_approval');
  await world.replicas[0].stop();

  const folder = path.join(RELEASES, VERSION);
  fs.mkdirSync(folder, { recursive: true });
  pack(world.database, folder);
  const facts = { at: Date.now(), config, env, calls, task: record, lease: task.lease, approve, events };
  fs.writeFileSync(path.join(folder, `${kind}.json`), `${JSON.stringify(facts, null, 2)}\n`);
});

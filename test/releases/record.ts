// Stores a database of each kind, with every kind of record in it: RECORD_RELEASE=NAME npm test
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { markUnused } from '../../src/store/lineage.ts';
import { openReview, reaches } from '../approvers/support.ts';
import { connect as connectPerson, startLogin } from '../keys/support.ts';
import { CLIENTS, connect, logged } from '../mcp/support.ts';
import { issueTokens, startProvider, TOKEN, verifyAt } from '../runner/provider.ts';
import { openFresh } from '../support/database.ts';
import { merged, REFUND, sampleConfig } from '../support/sample.ts';
import { startWorld, until } from '../support/world.ts';
import { SECRET, sendEvent, tracker } from '../triggers/support.ts';
import { LOCAL_ENV, PROVIDER_PORT, pack, RELEASES, rowCounts } from './stored.ts';

const PROVIDER = `http://127.0.0.1:${PROVIDER_PORT}`;
const worker = (name, more) => ({
  key: `sample-key-of-${name}-0123456789`,
  owner: 'ben',
  approvers: ['ben'],
  allowed_tools: ['*'],
  ...more,
});
const sent = (credential, more) => ({
  credential,
  schema: { type: 'object' },
  http: { url: `${PROVIDER}/refunds` },
  ...more,
});

const config = merged(sampleConfig(), {
  retention: '1d',
  denials_last: '1h',
  channels: { random: { slack: 'CRANDOM' } },
  agents: {
    biller: { lease: '1h' },
    payer: worker('payer', { lease: '1h' }),
    flaky: worker('flaky', { lease: '1m', max_attempts: 1, channel: 'support' }),
    crowd: worker('crowd', { channel: 'support' }),
    retired: worker('retired'),
    coder: { users: ['leads'], owner: 'ben', approvers: ['requester'], allowed_tools: ['file.edit'] },
    hooked: worker('hooked', { webhook: { url: `${PROVIDER}/notices`, secret: '${TRACKER_SECRET}' } }),
  },
  credentials: {
    bank: {
      owner: 'ben',
      oauth: { token_url: `${PROVIDER}/oauth/token`, client_id: 'signoff', refresh_token: '${REFRESH}' },
    },
    lapsed: { owner: 'ben', env: 'LAPSED_TOKEN' },
    leaked: { owner: 'ben', env: 'LEAKED_TOKEN', revoke_url: `${PROVIDER}/oauth/revoke` },
  },
  mcp_servers: {
    sample: { command: 'sh', args: ['-c', 'exec node "$SERVER" stdio'], env: { SERVER: '${SAMPLE_SERVER}' } },
  },
  tools: {
    'refunds.create': { timeout: '1h' },
    'bank.pay': sent('bank', { verify: verifyAt(PROVIDER) }),
    'lapsed.pay': sent('lapsed'),
    'leaked.pay': sent('leaked'),
    'tips.give': { schema: { type: 'object' }, budget: { calls: 5, per: '1d' } },
    'file.edit': { schema: { type: 'object' }, timeout: '1h' },
  },
  rules: [
    ...sampleConfig().rules,
    {
      tools: ['refunds.create'],
      agents: ['biller'],
      when: 'args.amount == 999.0',
      decision: 'ask',
      quorum: 2,
    },
    { tools: ['refunds.create'], when: 'args.amount == 888.0', decision: 'ask', expires_in: '1m' },
    { tools: ['invoices.delete'], decision: 'handoff' },
    { tools: ['*.pay', 'sample.large'], decision: 'allow' },
    { tools: ['tips.give'], decision: 'allow', limit: { calls: 1, per: '1d' } },
  ],
  schedules: {
    yearly: { agent: 'helper', cron: '0 9 1 7 *', timezone: 'UTC', outcome: 'A sample schedule' },
    queued: { agent: 'flaky', cron: '* * * * *', timezone: 'UTC', overlap: 'queue', outcome: 'Sample run' },
  },
  ...tracker({}, { agent: 'payer' }),
});
const env = {
  SIGNOFF_LEDGER_KEY: 'sample-ledger-key-0123456789',
  TRACKER_SECRET: SECRET,
  REFRESH: 'sample-refresh-token-0',
  LAPSED_TOKEN: 'sample-lapsed-token-0123456789',
  LEAKED_TOKEN: TOKEN,
};

const refundBy = (agent) => (call_id, amount, fields) =>
  agent.submit({ call_id, args: { ...REFUND, invoice: call_id, amount }, ...fields });
const CLAIMED = { claim_id: 'attempt-1' };
const control = ({ admin }, command, target) => admin.post('/admin/commands', { command, target });

/** What only the passing of time leaves behind. It ends two days and a few minutes on. */
async function letTimePass(world) {
  const { biller } = world;
  const flaky = world.agent('flaky');
  await biller.report(await refundBy(biller)('erased', 1, CLAIMED));
  await world.advance(0);
  await world.advance(2 * 86_400_000);
  await until(async () => {
    await world.advance(0);
    expect((await biller.read('erased')).call.args).toEqual({});
  });

  await refundBy(biller)('expired', 888);
  await flaky.startTask({ task_id: 'silent', environment: 'laptop' });
  const doubtful = await flaky.startTask({ task_id: 'reconciling' });
  await flaky.report(await refundBy(flaky)('doubt', 2, { ...doubtful.within, ...CLAIMED }), 'unknown');
  await flaky.post(`${doubtful.path}/finish`, { lease: doubtful.lease });
  for (const _ of [1, 2]) await world.advance(61_000);
  await control(world, 'pause', 'flaky');
}

async function answerCalls(world, task) {
  const { biller, chat } = world;
  const refund = refundBy(biller);
  const answer = async (id, label, inputs) =>
    chat.as('ben').press(await openReview(chat, 'ben', id), label, { inputs });

  await refund('pending', 120, task.within);
  const approve = chat.actionOf(await chat.card('billing', ': pending'), 'Approve');
  await refund('allowed', 5);
  await refund('running', 6, CLAIMED);
  await biller.report(await refund('completed', 7, CLAIMED), 'succeeded', { evidence: { receipt: 'é😀' } });
  await biller.report(await refund('unknown', 8, CLAIMED), 'unknown');
  await biller.report(await refund('failed', 9, CLAIMED), 'failed');
  await refund('malformed', -1);
  await biller.withdraw(await refund('withdrawn', 130));
  await biller.submit({ call_id: 'handed-off', tool: 'invoices.delete', args: { invoice: 'INV-9' } });

  await refund('refused', 140);
  await answer('refused', 'Deny', { note: 'Ask the customer first' });
  await refund('half-approved', 999);
  await answer('half-approved', 'Approve', { note: 'Fine by me' });
  await refund('edited', 150);
  await chat.as('ben').press(await answer('edited', 'Edit'), 'Save and review', { inputs: { arg_1: '151' } });
  await refund('granted', 160);
  const form = await answer('granted', 'Allow more like it');
  const terms = { covers: 'resource', minutes: '480', uses: '5' };
  await chat
    .as('ben')
    .press(await chat.as('ben').press(form, 'Preview', { inputs: terms }), 'Approve and allow');
  await biller.submit({ call_id: 'by-grant', args: { invoice: 'granted', amount: 161 } });
  return approve;
}

async function runTools(world) {
  const payer = world.agent('payer');
  const run = async (call_id, tool, fields) =>
    payer.read(await payer.submit({ call_id, tool, args: REFUND, ...fields }), 30);
  await run('verified', 'bank.pay');
  await reaches(payer, 'verified', 'verified');
  await control(world, 'credential-revoke', 'leaked');
  await control(world, 'credential-revoke', 'retired');
  await payer.submit({ call_id: 'limited', tool: 'tips.give', args: {} });

  const gateway = await connect(world, { agent: 'payer', wait: 0 });
  await gateway.call('sample_simple_text');
  await gateway.call('sample_large', { bytes: 2_000_000, code: 120 });
  const older = await connect(world, { agent: 'payer', kind: CLIENTS[0] });
  await older.notification({ method: 'notifications/cancelled', params: { requestId: 999 } });

  const args = { cron: '0 10 1 7 *', timezone: 'Europe/Berlin', outcome: 'A sample request' };
  await payer.submit({ call_id: 'schedule', tool: 'signoff.schedule', args });
  await world.chat.as('ben').click(await world.chat.card('@ben', 'signoff.schedule'), 'Approve');
  await reaches(payer, 'schedule', 'completed');
  await sendEvent(world, { id: 'TICKET-1', version: 1 });
  await sendEvent(world, { id: 'TICKET-1', version: 2 });
  await run('locked-out', 'lapsed.pay', (await payer.startTask({ task_id: 'locked-out' })).within);
}

async function workOnTasks(world) {
  const payer = world.agent('payer');
  const finished = async (fields, outcome) => {
    const { path, lease } = await payer.startTask(fields);
    await payer.post(`${path}/finish`, { lease, outcome, summary: 'A sample summary' });
  };
  await finished({ task_id: 'succeeded' });
  await finished({ task_id: 'failed' }, 'failed');
  await finished({ task_id: 'to-check', done_when: 'A person has looked' });
  for (const [command, task_id] of [
    ['cancel', 'cancelled'],
    ['pause', 'paused'],
  ])
    await control(world, command, (await payer.startTask({ task_id })).ref);
  await payer.startTask({ task_id: 'disconnected', environment: 'desktop' });
  await control(world, 'disconnect', 'desktop');
  const cancelling = await payer.startTask({ task_id: 'cancelling' });
  await refundBy(payer)('in-flight', 3, { ...cancelling.within, ...CLAIMED });
  await control(world, 'cancel', cancelling.ref);
  await world.teams.as('ana').type('billing', 'start biller Send the sample statement');
}

async function talk({ agent, biller, chat }, task) {
  const ben = chat.as('ben');
  const handoff = await ben.press(await chat.card('billing', 'INV-9'), 'Done');
  await ben.click(handoff, 'Send', { inputs: { words: 'A sample receipt' } });
  const args = { question: 'Which invoice?', choices: ['INV-1', 'INV-2'] };
  await agent('payer').submit({ call_id: 'question', tool: 'signoff.ask', args });
  await ben.click(await chat.card('@ben', 'Which invoice?'), 'INV-2');
  await ben.type('billing', `tell ${task.ref} A sample reply`);
  await ben.type('@ben', 'some words that are no command');
  await reaches(biller, 'handed-off', 'handed_off');
}

/** Resolves to the personal key, whose session has a grant. */
async function codeInSession(world) {
  const coder = await connectPerson(world, 'ben');
  await startLogin(world);
  const session = { id: 'sample', host: 'Claude Code', folder: '/work/shop', computer: 'laptop' };
  await coder.submit({ tool: 'file.edit', args: { cwd: session.folder, file_path: 'a.ts' }, session });
  await world.chat.as('ben').click(await world.chat.card('@ben', 'a.ts'), 'Allow for this session');
  return { key: coder.key, session };
}

async function remember({ biller, agent }, { path, lease }) {
  const store = (who, fields) => who.post('/v1/memories', { owner: 'ana', scope: 'channel', ...fields });
  const first = await store(biller, { text: 'Sends invoices on Fridays' });
  await store(biller, { text: 'Sends invoices on Mondays', supersedes: first.memory_id });
  await store(agent('hooked'), { text: 'Wohnt in der Gartenstraße, 東京に住んでいる', scope: 'private' });
  await biller.post(`${path}/recall`, { lease, query: 'invoices' });
  await biller.post(`${path}/messages`, { lease, text: 'A sample message' });
}

test.each(['postgres', 'embedded'])('records the %s database', async (kind) => {
  const provider = await startProvider(PROVIDER_PORT);
  issueTokens(provider);
  const world = await startWorld({
    on: ['slack', 'teams'],
    database: kind,
    config,
    env: { ...env, ...LOCAL_ENV },
  });
  const { biller } = world;
  await logged(world, 'sample', 'is connected');
  await letTimePass(world);

  const task = await biller.startTask({ task_id: 'running' });
  await biller.post(`${task.path}/heartbeat`, { lease: task.lease, step: 'listed', snapshot: { page: 2 } });
  const approve = await answerCalls(world, task);
  await runTools(world);
  await workOnTasks(world);
  await remember(world, task);
  await talk(world, task);
  await world.slack.as('ben').raw.openHome();
  await world.slack.sim.invite('CRANDOM', 'CSHARED');
  const personal = await codeInSession(world);
  for (let count = 0; count < 23; count++) await refundBy(world.agent('crowd'))(`crowd-${count}`, 120);
  await world.chat.card('support', 'waiting');
  await control(world, 'pause', 'helper');
  await control(world, 'schedule-disable', 'yearly');
  // The provider refuses the notices of this and of the revoked credential, so their jobs stay.
  await control(world, 'pause', 'hooked');
  await until(async () => expect(await world.sql('select 1 from jobs where failures > 1')).toHaveLength(2));
  await world.settled();
  await world.advance(0);

  const records = { calls: [], tasks: [] };
  const shared = "where agent not like '%@%'";
  for (const { agent, id } of await world.sql(
    `select agent, document->>'call_id' as id from calls ${shared}`,
  ))
    records.calls.push({ agent, id, record: await world.agent(agent).read(id) });
  for (const { agent, id } of await world.sql(`select agent, task_id as id from tasks ${shared}`)) {
    const { durations: _, ...record } = await world.agent(agent).get(`/v1/tasks/${id}`);
    records.tasks.push({ agent, id, record });
  }
  const distinct = async (query) => (await world.sql(query)).length;
  expect(await distinct('select distinct state from calls')).toBe(12);
  expect(await distinct('select distinct state from tasks')).toBe(9);
  expect(await distinct('select distinct origin from tasks')).toBe(5);
  expect(await distinct('select distinct kind from holds')).toBe(6);
  // These three hold rows only for a moment.
  const { replicas: _, hints: _hints, cutoffs: _cutoffs, ...rows } = await rowCounts(world);
  expect(Object.keys(rows).filter((table) => rows[table] === 0)).toEqual([]);
  const [{ at }] = await world.sql('select signoff_now() as at');
  await world.replicas[0].stop();
  // It will be opened as a copy, whose open work would otherwise be voided.
  const stopped = await openFresh(world.database);
  await markUnused(stopped.db);
  await stopped.close();

  const folder = path.join(RELEASES, process.env.RECORD_RELEASE);
  fs.mkdirSync(folder, { recursive: true });
  pack(world.database, folder);
  const facts = { at, config, env, lease: task.lease, approve, personal, rows, records };
  fs.writeFileSync(path.join(folder, `${kind}.json`), `${JSON.stringify(facts)}\n`);
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { digestOf } from '../../src/policy/digest.ts';
import { PastCosts } from '../../src/rules/policy/past-costs.ts';
import { auditorOf, DAY, signoff, textAt } from '../audit/support.ts';
import { connectQuickly, startEngineers } from '../keys/support.ts';
import { sample, scratchFolder, startGateway } from '../mcp/support.ts';
import { startWorld } from '../support/world.ts';
import { answer, changesUnder, refund, replay } from './support.ts';

const HOUR = 3_600_000;
const upTo = (most, more) => ({
  tools: 'refunds.create',
  when: `args.amount <= ${most}`,
  decision: 'allow',
  ...more,
});
const ALLOW_ALL = { rules: [{ name: 'all', tools: '*', decision: 'allow' }] };

test('a replay changes nothing under the active file, and leads with what a person denied', async () => {
  const rules = [upTo(50, { limit: { sum: '/amount', max: 100, per: '1h' } })];
  const world = await startWorld({ config: { rules, agents: { helper: { allowed_tools: '*' } } } });
  const { biller, chat } = world;

  // A private call takes room that no replay can see.
  const helper = world.agent('helper');
  const secret = await helper.startTask({ channel: null });
  const hidden = await helper.submit({ ...refund(50, { memo: 'PRIVATE-MEMO' }), ...secret.within });
  const first = await biller.submit({ ...refund(20), claim_id: 'attempt-1' });
  const twin = await biller.submit({ args: first.call.args });
  const overLimit = await biller.submit(refund(40));
  const denied = await answer(
    world,
    await biller.submit(refund(900, { memo: 'line\nbreak \u202e' })),
    'Deny',
  );
  const repeat = await biller.submit({ args: denied.call.args });
  const malformed = await biller.submit(refund('5'));
  const large = await biller.submit(refund(60, { memo: 'x'.repeat(40_000) }));
  const task = await biller.startTask();
  const beforeRevision = await biller.submit({ ...refund(1), ...task.within });
  await biller.post(`${task.path}/intent`, { forbidden_tools: ['refunds.*'], lease: task.lease });
  const forbidden = await biller.submit({ ...refund(1), ...task.within });
  await chat.as('ana').type('billing', `pause ${task.ref}`);
  const whileStopping = await biller.submit(refund(2));
  const made = { hidden, twin, overLimit, repeat, malformed, beforeRevision, forbidden, whileStopping };
  expect(Object.values(made).map(({ state }) => state)).toEqual([
    'allowed',
    'pending',
    'pending',
    'denied',
    'denied',
    'allowed',
    'denied',
    'pending',
  ]);

  await world.settled();
  const ledger = () => world.sql('select (select max(seq) from events), (select sum(version) from calls)');
  const before = await ledger();
  expect(await replay(world, {}, '--json')).toEqual({ calls: 10, skipped: 1, changed: [] });
  expect(await changesUnder(world, ALLOW_ALL)).toEqual(
    [overLimit, denied, repeat, large].map(({ ref }) => [ref, 'ask', 'allow']),
  );
  const text = await replay(world, ALLOW_ALL);
  expect(text).toMatch(
    /^LET THROUGH, THOUGH A PERSON DENIED OR EDITED IT: 2 calls\n.*rule all says allow\n.*denied by ben/,
  );
  expect(text).toMatch(/was asked about: 2 calls.*4 of 10 calls.*1 more call could not be read: 1 private/s);
  expect(await ledger()).toEqual(before);

  const listed = (await signoff(auditorOf(world), 'audit', 'calls')).text.trim().split(/\n+/);
  expect(listed).toHaveLength(11);
  expect(listed[0]).toContain(`(a private call)  ${hidden.ref}`);
  expect(listed[1]).toMatch(
    /Z {2}biller {2}refunds.create {"invoice":"INV-\d+-X","amount":20} {2}allowed by rule 1; running/,
  );
  expect(listed[4]).toContain('line\\nbreak \\u{202E}"}  denied by ben after');
  const sent = await textAt(world, '/audit/calls');
  for (const kept of ['PRIVATE-MEMO', secret.lease, task.lease]) expect(sent).not.toContain(kept);
  expect(await textAt(world, '/audit/calls', 'sample-key-of-biller-0123456789')).not.toContain(first.ref);
  expect((await signoff(auditorOf(world), 'audit', 'calls', '--agent', 'helper')).text.trim()).toBe(
    listed[0],
  );
  expect((await signoff(auditorOf(world), 'audit', 'calls', '--agent', 'biler')).text).toContain(
    'did you mean',
  );
});

test('a draft’s limits and budgets count each call at its own time', async () => {
  const world = await startWorld({ config: { ...ALLOW_ALL, retention: '5d' } });
  const run = async (amount, memo, outcome = 'succeeded') => {
    const call = await world.biller.submit({ ...refund(amount, { memo }), claim_id: 'attempt-1' });
    if (call.state === 'running') await world.biller.report(call, outcome);
    return call.ref;
  };
  await run(30, 'a', 'failed');
  const [a1, a2, b1] = [await run(30, 'a'), await run(30, 'a'), await run(30, 'b')];
  await world.advance(2 * HOUR);
  const a3 = await run(30, 'a');

  const limit = { calls: 2, per: '1h', by: '/memo' };
  expect(await changesUnder(world, { rules: [upTo(50, { limit })] })).toEqual([[a2, 'allow', 'ask']]);
  const budget = (max) => ({ tools: { 'refunds.create': { budget: { sum: '/amount', max, per: '1d' } } } });
  expect(await changesUnder(world, budget(60))).toEqual([b1, a3].map((ref) => [ref, 'allow', 'deny']));
  const [{ now }] = await world.sql('select signoff_now() as now');
  const lastHour = ['--from', new Date(now - HOUR).toISOString()];
  expect(await replay(world, budget(60), '--json', ...lastHour)).toMatchObject({
    calls: 1,
    changed: [{ ref: a3 }],
  });
  expect(await changesUnder(world, { agents: { biller: undefined } })).toContainEqual([a1, 'allow', 'deny']);

  await world.advance(7 * DAY);
  await world.reload(budget(40));
  const over = [await run(30, 'c'), await run(30, 'c')][1];
  expect(await replay(world, {}, '--json')).toEqual({ calls: 2, skipped: 5, changed: [] });
  expect(await changesUnder(world, budget(60))).toEqual([[over, 'deny', 'allow']]);
});

test('each customer’s costs count until they lapse, however many have come and gone', () => {
  const costs = new PastCosts();
  const keys = ['a', 'b'].map((customer) => `limit/${digestOf(customer)}`);
  for (let now = 0; now < 20_000; now++)
    costs.add({ key: keys[now % 2], amount: 0.1, until: now + 5_000 }, now);
  expect(keys.map((key) => costs.usedAt(key, 20_000))).toEqual([
    { calls: 2_499, sum: 249.9 },
    { calls: 2_500, sum: 250 },
  ]);
  expect(keys.map((key) => costs.usedAt(key, 24_998))).toEqual([undefined, { calls: 1, sum: 0.1 }]);
});

test('thousands of customers who come, go and return are counted apart', () => {
  const costs = new PastCosts();
  const keys = Array.from({ length: 3_000 }, (_, customer) => `limit/${digestOf(customer)}`);
  for (let now = 0; now < 9_000; now++)
    costs.add({ key: keys[now % 3_000], amount: now, until: now + 2_000 }, now);
  expect(keys.map((key) => costs.usedAt(key, 8_999))).toEqual(
    keys.map((_, customer) => (customer < 1_000 ? undefined : { calls: 1, sum: 6_000 + customer })),
  );
});

test('an MCP server’s tool is judged by the schema and the hints that the server gave', async () => {
  const TOOLS = join(scratchFolder(), 'tools.json');
  writeFileSync(
    TOOLS,
    JSON.stringify({
      pid: { inputSchema: { type: 'object', required: ['why'] } },
      mark: { annotations: { destructiveHint: true } },
    }),
  );
  const config = { agents: { biller: { allowed_tools: ['sample.*', 'signoff.schedule'] } } };
  const world = await startGateway({ sample: sample({ env: { TOOLS } }) }, { config });
  expect(await world.biller.submit({ tool: 'sample.pid', args: {} })).toMatchObject({
    errors: [{ path: '/args/why' }],
  });
  const { ref } = await world.biller.submit({ tool: 'sample.pid', args: { why: 1 } });
  await world.biller.submit({ tool: 'sample.absent', args: {} });
  await world.biller.submit({
    tool: 'signoff.schedule',
    args: { cron: '0 9 * * *', timezone: 'UTC', outcome: 'x' },
  });
  expect(await replay(world, ALLOW_ALL, '--json')).toMatchObject({
    calls: 4,
    changed: [{ ref, now: 'allow' }],
  });
  const { notDestructive } = JSON.parse((await textAt(world, '/audit/calls')).split('\n')[0]);
  expect(notDestructive).toContain('sample.pid');
  expect(notDestructive).not.toContain('sample.mark');
});

test('a call keeps its person, whom only Slack knows to be a user, and its coding session', async () => {
  const rules = [
    upTo(50, { when: 'task.origin == "session"', limit: { calls: 9, per: '1h', by: 'requester' } }),
  ];
  const world = await startEngineers('slack', 1, { rules });
  const session = { id: 'one', host: 'Claude Code', folder: '/project' };
  const refs = [];
  for (const name of ['dev0', 'cy', 'cy']) {
    const call = await (await connectQuickly(world, name)).submit({ ...refund(5), session });
    refs.push(call.ref);
  }
  expect(await replay(world, {}, '--json')).toEqual({ calls: 3, skipped: 0, changed: [] });
  rules[0].limit.calls = 1;
  expect(await changesUnder(world, { rules })).toEqual([[refs[2], 'allow', 'ask']]);
});

test('questions, hand-offs, a session’s commands and its grants replay as they were, and are told in words', async () => {
  const any = { schema: { type: 'object' } };
  const world = await startWorld({
    config: {
      agents: { biller: { allowed_tools: '*', approvers: ['requester'] } },
      tools: {
        'shell.run': { show: 'all', ...any },
        'mcp.*': any,
        'safe.open': { schema: { type: 'object', properties: { digits: { writeOnly: true }, memo: {} } } },
      },
      rules: [
        { tools: 'shell.run', when: 'needs.nothing', decision: 'allow' },
        { tools: 'notes.write', decision: 'handoff' },
        { name: 'no-gossip', tools: 'signoff.ask', when: 'args.question == "Who?"', decision: 'deny' },
      ],
    },
  });
  const { biller, chat } = world;
  const session = { id: 'one', host: 'Claude Code', folder: '/project' };
  const run = (command, more) => biller.submit({ tool: 'shell.run', args: { command, ...more }, session });
  const press = async (call, shown, label) => {
    await chat.as('ana').click(await chat.card('billing', shown), label);
    expect((await biller.read(call, 20)).state).not.toBe('pending');
  };
  await press(await run('npm test'), 'npm test', 'Allow for this session');
  const question = { question: 'Which one?', choices: ['This', 'That'] };
  await press(await biller.submit({ tool: 'signoff.ask', args: question }), 'Which one?', 'That');
  const made = [
    await run('npm run build'),
    await run('cat notes'),
    await run('cat notes', { links: { '/project/notes': '/etc/shadow' } }),
    await biller.submit({ tool: 'mcp.signoff.signoff_ask', args: question, session, to_gateway: true }),
    await biller.submit({ tool: 'signoff.ask', args: { question: 'Who?' } }),
    await biller.submit({ tool: 'notes.write', args: {} }),
    await biller.submit({ tool: 'safe.open', args: { digits: '4711-0815', memo: 'with 4711-0815' } }),
    await biller.submit({ tool: 'absent\u202e\u009b', args: {} }),
  ];
  expect(made.map(({ state }) => state).join(' ')).toBe(
    'allowed allowed pending allowed denied handed_off pending denied',
  );
  expect(await replay(world, {}, '--json')).toEqual({ calls: 10, skipped: 0, changed: [] });

  const { text } = await signoff(auditorOf(world), 'audit', 'calls');
  expect(text).toMatch(/Which one.*ana answered after .*denied: the tool has no schema/s);
  expect(made[4].decision.reason).toBe('rule no-gossip says deny');
  const open = { ...ALLOW_ALL, tools: { 'absent*': any } };
  const draft = join(world.folder, 'draft.yaml');
  const texts = [text, await replay(world, open)];
  texts.push((await signoff(auditorOf(world), 'replay', draft, '--json')).text);
  for (const printed of texts) expect(printed).not.toMatch(/4711|[\u202e\u009b]/);
});

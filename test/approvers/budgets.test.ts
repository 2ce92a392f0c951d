import { describe, expect, test } from 'vitest';
import { roomIn } from '../../src/rules/calls/allowances.ts';
import { didNotRun, TOOL_ERROR } from '../../src/rules/calls/budget.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';
import { MINUTE, refund, times } from './support.ts';

const BUDGET = { sum: '/amount', max: 200, per: '1h' };
const ALLOW = { tools: ['refunds.create', 'notes.write'], decision: 'allow' };
const NO_ROOM = 'too little is left of the tool’s budget';

const onRefunds = (budget = BUDGET, more = {}) => ({ tools: { 'refunds.create': { budget, ...more } } });
const onNotes = (budget) => ({ tools: { 'notes.write': { budget } }, rules: [ALLOW] });
const note = (args, fields) => ({ tool: 'notes.write', args, ...fields });
const count = (calls, state) => calls.filter((call) => call.state === state).length;
const secondReplica = (world) => (world.database.kind === 'postgres' ? world.addReplica() : undefined);

test('100 calls that race on two replicas run exactly as far as each customer’s budget goes', async () => {
  const budget = { sum: '/amount', max: 2, per: '1h', by: '/customer' };
  const world = await startWorld({ on: [], config: onNotes(budget) });
  const other = await secondReplica(world);
  const agents = ['biller', 'helper'].flatMap((name) => [world.agent(name), world.agent(name, other)]);
  const calls = await times(100, async (index) => {
    const agent = agents[index % 4];
    const args = { index, amount: 0.1, customer: index < 60 ? 'acme' : 'globex' };
    if (index % 3 === 0) return agent.submit(note(args, { claim_id: 'attempt-1' }));
    const call = await agent.submit(note(args));
    return call.state === 'allowed' ? agent.claim(call) : call;
  });
  expect([count(calls.slice(0, 60), 'running'), count(calls.slice(60), 'running')]).toEqual([20, 20]);
  const denied = calls.filter(({ state }) => state === 'denied');
  expect(denied.map(({ decision }) => decision.reason)).toEqual(Array(60).fill(NO_ROOM));
});

describe.each(PLATFORMS)('on %s', (on) => {
  test('rules and people draw on one budget, and the card says what is left', async () => {
    const { biller, chat } = await startWorld({ on, config: onRefunds() });
    expect((await biller.submit(refund('INV-1', 49.9))).state).toBe('allowed');
    const [first, second] = [await biller.submit(refund('INV-2')), await biller.submit(refund('INV-3'))];
    const [card, late] = [await chat.card('billing', 'INV-2'), await chat.card('billing', 'INV-3')];
    expect(card.text).toMatch(/Budget:.? 150.1 of 200 per hour left before this call, as of/);
    await chat.as('ben').click(card, 'Approve');
    expect((await biller.claim(first, { wait: 10 })).state).toBe('running');

    expect((await chat.as('ana').press(late, 'More')).text).toContain('30.1 of 200');
    await chat.as('ana').click(late, 'Approve');
    expect(await biller.read(second, 10)).toMatchObject({
      state: 'denied',
      state_reason: expect.stringContaining(NO_ROOM),
    });
    expect((await chat.card('billing', /Denied.*INV-3/s)).text).toContain(NO_ROOM);
    for (const amount of [31, 120])
      expect((await biller.submit(refund('INV-4', amount))).decision.reason).toBe(NO_ROOM);
    expect((await biller.submit(refund('INV-4', 30.1))).state).toBe('allowed');
  });
});

test('Approve these approves only as far as the budget goes, and says so', async () => {
  const { biller, chat } = await startWorld({ config: onRefunds() });
  const calls = await times(3, (index) => biller.submit(refund(`INV-${index}`, 80)));
  const ana = chat.as('ana');
  const list = await ana.press(await ana.type('@ana', 'approvals'), 'Review all 3');
  const done = await ana.press(list, 'Approve these');
  expect(done.text).toContain(NO_ROOM);
  const read = await Promise.all(calls.map((call) => biller.read(call)));
  expect([count(read, 'allowed'), count(read, 'denied')]).toEqual([2, 1]);
});

test('a channel is not told what is left if it may not see the amount, or may not know of a call that counts', async () => {
  const config = {
    ...onRefunds(BUDGET, { show: ['invoice'] }),
    agents: { helper: { allowed_tools: ['*'] } },
  };
  const world = await startWorld({ config });
  const { biller, chat } = world;
  await biller.submit(refund('INV-1'));
  const hidden = await chat.card('billing', 'INV-1');
  expect(hidden.text).not.toContain('Budget');
  expect((await chat.as('ana').press(hidden, 'Review')).text).toContain('200 of 200');

  await world.reload(onRefunds(BUDGET, { show: 'all' }));
  await chat.card('billing', '200 of 200');
  await world.agent('helper').submit(refund('INV-2', 7));
  await biller.submit(refund('INV-3'));
  const card = await chat.card('billing', 'INV-3');
  expect(card.text).not.toContain('Budget');
  expect((await chat.as('ana').press(card, 'More')).text).toContain('193 of 200');
});

test('a call gives its share back only if it did not run', async () => {
  const world = await startWorld({ on: [], config: onNotes({ calls: 1, per: '2d', by: '/case' }) });
  const { biller } = world;
  const reporting = (outcome) => (call) => biller.claim(call).then(() => biller.report(call, outcome));
  const session = { id: 'sample', host: 'Sample Code', folder: '/srv/sample' };
  const endings = {
    withdrawn: [biller.withdraw, 'allowed'],
    failed: [reporting('failed'), 'allowed'],
    'failed late': [
      (call) => reporting('unknown')(call).then(() => biller.report(call, 'failed')),
      'allowed',
    ],
    expired: [() => {}, 'allowed'],
    succeeded: [reporting('succeeded'), 'denied'],
    unknown: [reporting('unknown'), 'denied'],
    silent: [biller.claim, 'denied'],
    'failed in a coding session': [reporting('failed'), 'denied', { session }],
  };
  for (const [name, [end, , fields]] of Object.entries(endings)) {
    const call = await biller.submit(note({ case: name }, fields));
    expect((await biller.submit(note({ case: name, too: 'soon' }))).state).toBe('denied');
    await end(call);
  }
  await world.advance(25 * 60 * MINUTE);
  for (const [name, [, state]] of Object.entries(endings))
    expect([name, (await biller.submit(note({ case: name, again: true }))).state]).toEqual([name, state]);
});

test.each([
  ['a read with no result', { because: 'No result came in time' }],
  ['a read of unknown outcome', { result: { outcome: 'unknown' } }],
  ['an MCP tool’s error', { result: { outcome: 'failed' }, because: TOOL_ERROR }],
])('%s has failed, and may still have run', (_, progress) =>
  expect(didNotRun({ state: 'failed', progress })).toBe(false),
);

test('what is left is an exact decimal, and never negative', () => {
  expect(roomIn({ max: 5000, calls: 2 }, { sum: 4999.99, calls: 3 })).toEqual({ sum: 0.01, calls: 0 });
});

test('allowed calls cannot be saved up past a budget, and an edit of it resets nothing', async () => {
  const budget = { ...BUDGET, by: '/customer' };
  const world = await startWorld({ on: [], config: onNotes(budget) });
  const { biller } = world;
  const submit = (customer, amount) => biller.submit(note({ customer, amount }));
  const saved = await submit('acme', 150);
  await world.advance(61 * MINUTE);
  expect((await biller.claim(await submit('acme', 160))).state).toBe('running');
  expect(await biller.claim(saved)).toMatchObject({ http: 409, detail: expect.stringContaining(NO_ROOM) });

  await world.reload(onNotes({ ...budget, per: '2h', max: 210 }));
  await world.advance(61 * MINUTE);
  expect([(await submit('acme', 51)).state, (await submit('globex', 51)).state]).toEqual([
    'denied',
    'allowed',
  ]);
  await world.reload(onNotes({ by: undefined, max: 220 }));
  expect([(await submit('new', 10)).state, (await submit('new', 9)).state]).toEqual(['denied', 'allowed']);
});

test('a call that does not say how much or for whom is denied, and told what is missing', async () => {
  const { biller } = await startWorld({ on: [], config: onNotes({ ...BUDGET, by: '/customer' }) });
  const reasonFor = async (args) => (await biller.submit(note(args))).decision.reason;
  for (const amount of [-1, '5', undefined])
    expect(await reasonFor({ customer: 'acme', amount })).toContain('a number of 0 or more at /amount');
  for (const customer of [undefined, null, ['acme']])
    expect(await reasonFor({ customer, amount: 1 })).toContain('a text or a number at /customer');
  await reasonFor({ customer: 42, amount: 200 });
  expect(await reasonFor({ customer: '42', amount: 1 })).toBe(NO_ROOM);
});

test('a limit counts apart by an argument or by the requester, and past it the next rule applies', async () => {
  const limited = (tool, by) => ({ tools: [tool], decision: 'allow', limit: { calls: 1, per: '1h', by } });
  const rules = [limited('refunds.create', '/invoice'), limited('notes.write', 'requester')];
  const { biller, chat } = await startWorld({ config: { rules } });
  const states = [];
  for (const invoice of ['A', 'B', 'A']) states.push((await biller.submit(refund(invoice))).state);
  for (const person of ['ana', 'ben', 'ana']) {
    await chat.as(person).type('billing', `start biller Write note ${states.length}`);
    const { tasks } = await biller.get('/v1/tasks?state=ready');
    const { task_id } = tasks[0];
    const { lease } = await biller.post(`/v1/tasks/${task_id}/lease`);
    states.push((await biller.submit(note({ person }, { task_id, lease }))).state);
  }
  expect(states).toEqual(['allowed', 'allowed', 'pending', 'allowed', 'allowed', 'pending']);
});

test('a limited call takes no transaction, and none reads what the others spent', async () => {
  const rules = [{ ...ALLOW, limit: { calls: 1_000, per: '1h' } }];
  const world = await startWorld({ on: [], config: { ...onNotes({ calls: 1_000, per: '1h' }), rules } });
  const run = (index) => world.biller.submit(note({ index }, { claim_id: 'attempt-1' }));
  await run(-1);
  // A transaction would drop the totals, and a fresh count would lose this mark.
  await world.sql('update spending_totals set calls = 500');
  expect(count(await times(30, run), 'running')).toBe(30);
  expect(await world.sql('select calls::int from spending_totals')).toEqual([{ calls: 530 }, { calls: 530 }]);
});

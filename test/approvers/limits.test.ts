import { expect, test } from 'vitest';
import { startWorld } from '../support/world.ts';
import { MINUTE, refund, times } from './support.ts';

const capped = (limit, tools = ['refunds.create']) => ({
  rules: [
    { tools, decision: 'allow', limit },
    { tools, decision: 'deny', reason: 'over the cap' },
  ],
});
const count = (calls, state) => calls.filter((call) => call.state === state).length;

test('100 racing calls against a cap of 20 allow 20, across agents and replicas', async () => {
  const world = await startWorld({ config: capped({ calls: 20, per: '1h' }, ['notes.write']) });
  const other = world.database.kind === 'postgres' ? await world.addReplica() : undefined;
  const agents = ['biller', 'helper'].flatMap((name) => [world.agent(name), world.agent(name, other)]);
  const calls = await times(100, (index) =>
    agents[index % 4].submit({ tool: 'notes.write', args: { index } }),
  );
  expect([count(calls, 'allowed'), count(calls, 'denied')]).toEqual([20, 80]);

  const allowed = calls.filter(({ state }) => state === 'allowed');
  const claims = await Promise.all(allowed.map((call) => world.agent(call.call.dot_id).claim(call)));
  expect(count(claims, 'running')).toBe(20);
});

test('a cap on a sum counts what was allowed, once, until its period has passed', async () => {
  const world = await startWorld({ config: capped({ sum: '/amount', max: 100, per: '1h' }) });
  const { biller } = world;
  const stateOf = async (amount, fields) =>
    (await biller.submit({ ...refund('INV-1', amount), ...fields })).state;
  expect(await stateOf(60, { call_id: 'first' })).toBe('allowed');
  expect(await stateOf(60, { call_id: 'first' })).toBe('allowed');
  expect(await stateOf(41)).toBe('denied');
  await world.advance(30 * MINUTE);
  expect([await stateOf(39.9), await stateOf(0.1), await stateOf(0.01)]).toEqual([
    'allowed',
    'allowed',
    'denied',
  ]);
  await world.advance(31 * MINUTE);
  expect([await stateOf(61), await stateOf(60)]).toEqual(['denied', 'allowed']);
});

test('an amount that is negative or no number never fits, and makes no room', async () => {
  const { biller } = await startWorld({
    config: capped({ sum: '/amount', max: 10, per: '1h' }, ['notes.write']),
  });
  for (const amount of [-100, '5', null, undefined, 11])
    expect((await biller.submit({ tool: 'notes.write', args: { amount } })).state).toBe('denied');
});

test('past the cap a person is asked and told why, and a reload resets nothing', async () => {
  const rule = { tools: ['refunds.create'], decision: 'allow', limit: { calls: 1, per: '1h' } };
  const world = await startWorld({ config: { rules: [rule] } });
  const { biller, chat } = world;
  await biller.submit();
  await world.reload({ rules: [{ tools: ['invoices.list'], decision: 'allow' }, rule] });
  const call = await biller.submit();
  await chat.as('ben').click(await chat.card('billing', 'does not fit in the limit of rule 2'), 'Approve');
  expect((await biller.claim(call, { wait: 10 })).state).toBe('running');
});

test('calls cannot be saved up: a limit counts each from its claim', async () => {
  const rule = { tools: ['refunds.create'], decision: 'allow', limit: { calls: 2, per: '1h' } };
  const world = await startWorld({ config: { rules: [rule] } });
  const { biller, chat } = world;
  const other = world.agent(
    'biller',
    world.database.kind === 'postgres' ? await world.addReplica() : undefined,
  );
  const saved = [];
  for (let hour = 0; hour < 3; hour++) {
    saved.push(...(await times(2, (index) => biller.submit(refund(`INV-${hour}${index}`)))));
    await world.advance(61 * MINUTE);
  }
  expect(count(saved, 'allowed')).toBe(6);

  const claims = await times(6, (index) => [biller, other][index % 2].claim(saved[index]));
  expect(claims.map(({ state, code }) => state ?? code).sort()).toEqual([
    ...Array(2).fill('running'),
    ...Array(4).fill('superseded'),
  ]);
  await chat.card('billing', 'does not fit in the limit of rule 1');
  expect((await biller.submit(refund('INV-NEW'))).state).toBe('pending');
});

test('a call that is claimed late counts once, for a whole period from then', async () => {
  const world = await startWorld({ on: [], config: capped({ sum: '/amount', max: 100, per: '1h' }) });
  const stateOf = async (amount) => (await world.biller.submit(refund('INV-2', amount))).state;
  const call = await world.biller.submit(refund('INV-1', 60));
  await world.advance(50 * MINUTE);
  expect((await world.biller.claim(call)).state).toBe('running');
  await world.advance(50 * MINUTE);
  expect([await stateOf(41), await stateOf(40)]).toEqual(['denied', 'allowed']);
});

test('a lowered limit bounds the calls that were already allowed', async () => {
  const world = await startWorld({ on: [], config: capped({ calls: 4, per: '1h' }) });
  const calls = await times(4, (index) => world.biller.submit(refund(`INV-${index}`)));
  await world.reload(capped({ calls: 2, per: '1h' }));
  expect(count(await times(4, (index) => world.biller.claim(calls[index])), 'running')).toBe(2);
});

test.each([
  ['its condition', { when: 'args.amount <= 20.0' }],
  ['its agents', { agents: ['biller'] }],
  ['its tools', { tools: ['refunds.*'] }],
  ['its period', { limit: { calls: 2, per: '2h' } }],
])(
  'a rule keeps what it has spent when %s changes, and its neighbour takes none of it',
  async (_, change) => {
    const limited = (when) => ({
      tools: ['refunds.create'],
      when,
      decision: 'allow',
      limit: { calls: 2, per: '1h' },
    });
    const [small, large] = [limited('args.amount <= 50.0'), limited('args.amount > 500.0')];
    const world = await startWorld({ on: [], config: { rules: [small, large] } });
    const { biller } = world;
    const stateOf = async (amount) => (await biller.submit(refund('INV-9', amount))).state;
    await biller.submit({ ...refund('INV-1', 40), claim_id: 'attempt-1' });
    const unclaimed = await biller.submit(refund('INV-2', 10));

    await world.reload({ rules: [{ ...small, ...change }, large] });
    expect([await stateOf(10), await stateOf(600)]).toEqual(['pending', 'allowed']);
    await world.settled();
    expect((await biller.claim(unclaimed)).state).toBe('running');
    await world.advance(61 * MINUTE);
    expect(await stateOf(10)).toBe(change.limit ? 'pending' : 'allowed');
  },
);

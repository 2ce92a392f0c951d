import { describe, expect, test } from 'vitest';
import { changesUnder } from '../policy/support.ts';
import { REFUND } from '../support/sample.ts';
import { PLATFORMS } from '../support/world.ts';
import { startPayments, TOKEN } from './provider.ts';

const planned = (url) => ({
  action: 'destructive',
  show: 'all',
  dry_run: { url: `${url}/plan?amount={args.amount}`, plan: '/changes' },
});

async function startPlanned(options) {
  const world = await startPayments({ tool: planned, config: () => ({ rules: [] }), ...options });
  const { provider } = world;
  provider.card = 'Visa 4242';
  provider.on['GET /plan'] = ({ query }) => [
    200,
    { request: provider.requests.length, changes: `${query.get('amount')} to ${provider.card}` },
  ];
  return world;
}

describe.each(PLATFORMS)('on %s', (on) => {
  test('the approval is bound to the dry run’s plan, and a plan that has changed asks again', async () => {
    const world = await startPlanned({ on });
    const { biller, chat, provider } = world;
    const call = await biller.submit({ plan: 'nothing much' });
    expect(call.call.plan).toBe('120 to Visa 4242');
    const card = await chat.card('billing', 'Visa 4242');
    provider.card = 'Amex 0005';
    await chat.as('ben').click(card, 'Approve');

    const old = await biller.read(call, 30);
    expect(old).toMatchObject({ state: 'superseded', state_reason: 'The plan has changed' });
    const again = await chat.card('billing', 'Amex 0005');
    expect(await biller.read(old.superseded_by)).toMatchObject({ state: 'pending', votes: [] });
    expect(provider.effects).toEqual([]);
    await chat.as('ben').click(again, 'Approve');
    expect(await biller.read(old.superseded_by, 30)).toMatchObject({ state: 'completed' });
    expect(provider.effects).toHaveLength(1);
    // The second call would ask under any rules.
    const open = {
      tools: { 'refunds.create': { action: 'write' } },
      rules: [{ tools: '*', decision: 'allow' }],
    };
    expect(await changesUnder(world, open)).toEqual([[call.ref, 'ask', 'allow']]);
  });
});

test('a call that would be refused, or is already there, gets no dry run', async () => {
  const rules = [{ tools: ['refunds.create'], when: 'args.amount > 500.0', decision: 'deny' }];
  const world = await startPlanned({ config: () => ({ rules }) });
  const { admin, biller, provider } = world;
  await biller.submit({ call_id: 'one' });
  expect(await biller.submit({ call_id: 'one' })).toMatchObject({ http: 200 });
  expect(await biller.submit({ args: { invoice: 7 } })).toMatchObject({ state: 'denied' });
  expect(await biller.submit({ args: { ...REFUND, amount: 900 } })).toMatchObject({ state: 'denied' });
  expect(await world.agent('helper').submit()).toMatchObject({ state: 'denied' });
  expect(await biller.submit({ dot_id: 'helper' })).toMatchObject({ http: 403 });
  expect(await biller.submit({ args: { ...REFUND, memo: TOKEN } })).toMatchObject({
    code: 'contains_secret',
  });
  await admin.post('/admin/commands', { command: 'pause', target: 'biller' });
  expect(await biller.submit()).toMatchObject({ code: 'paused' });
  expect(provider.requests).toHaveLength(1);
  expect(provider.requests[0].headers).not.toHaveProperty('idempotency-key');
});

test('with no plan nothing is stored, and an approved call whose plan cannot be checked does not run', async () => {
  const { biller, chat, provider } = await startPlanned();
  const call = await biller.submit();
  for (const answer of [
    [200, {}],
    [200, { changes: 'x'.repeat(300_000) }],
    [500, { changes: 'none' }],
  ]) {
    provider.on['GET /plan'] = () => answer;
    expect(await biller.submit({ call_id: 'two' })).toMatchObject({ http: 502, code: 'plan_unavailable' });
  }
  expect(await biller.read('two')).toMatchObject({ http: 404 });
  await chat.as('ben').click(await chat.card('billing', 'Visa 4242'), 'Approve');
  expect(await biller.read(call, 30)).toMatchObject({ state: 'failed' });
  expect(provider.effects).toEqual([]);
});

test('edited arguments get a plan of their own, unless they would be refused', async () => {
  const { biller, provider, replicas } = await startPlanned();
  const [{ core }] = replicas;
  const call = await core.store.call((await biller.submit()).ref);
  expect(await core.planFor(call, { ...REFUND, amount: 60 })).toBe('60 to Visa 4242');
  expect(await core.planFor(call, { ...REFUND, amount: 'all' })).toBeUndefined();
  expect(provider.requests).toHaveLength(2);
});

test('a write is sent only while its precondition holds', async () => {
  const { provider, run } = await startPayments({
    tool: (url) => ({
      http: { headers: { 'X-Api-Key': '{credential}', 'If-Match': '*' } },
      precondition: { url: `${url}/invoices/{args.invoice}`, expect: 'body.paid >= args.amount' },
    }),
  });
  for (const [answer, state] of [
    [[200, { paid: 5 }], 'failed'],
    [[200, {}], 'failed'],
    [[404, { paid: 20 }], 'failed'],
    [[500, { paid: 20 }], 'failed'],
    [[200, { paid: 20 }], 'completed'],
  ]) {
    provider.on['GET /invoices/INV-1001'] = () => answer;
    expect(await run()).toMatchObject({ state });
  }
  expect(provider.effects).toHaveLength(1);
  expect(provider.requests[0].headers).toHaveProperty('x-api-key', TOKEN);
  expect(provider.requests[0].headers).not.toHaveProperty('if-match');
});

test('a login that has expired by the dry run blocks the task', async () => {
  const { biller, provider } = await startPlanned();
  const task = await biller.startTask();
  provider.tokens.clear();
  expect(await biller.submit(task.within)).toMatchObject({ code: 'plan_unavailable' });
  expect(await biller.get(task.path)).toMatchObject({ state: 'paused' });
});

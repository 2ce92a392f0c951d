import { describe, expect, test } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { PLATFORMS, until } from '../support/world.ts';
import { everyRow, SMALL, startPayments, TOKEN, verifyAt } from './provider.ts';

const verified = (url) => ({ verify: verifyAt(url) });
const refund = (invoice) => ({ args: { invoice, amount: 20 } });
const drop = ({ socket }) => void socket.destroy();

test('Signoff sends an allowed call once, with the credential and a stable key, and the agent cannot claim it', async () => {
  const { biller, provider, run } = await startPayments();
  const call = await run();
  expect(call).toMatchObject({
    state: 'completed',
    run_by: 'signoff',
    result: { outcome: 'succeeded', evidence: { status: 201, body: { id: 're_1' } } },
  });
  expect(await biller.submit({ call_id: call.call.call_id, args: SMALL })).toMatchObject({ http: 200 });
  expect(await biller.claim(call)).toMatchObject({ http: 409, code: 'run_by_signoff' });
  expect(provider.requests).toMatchObject([
    { json: SMALL, headers: { authorization: `Bearer ${TOKEN}`, 'idempotency-key': call.idempotency_key } },
  ]);
});

test('an agent that sent a claim_id and waited for a person gets the result of what Signoff ran', async () => {
  const { biller, chat, provider } = await startPayments();
  const request = { call_id: 'large', claim_id: 'mine', tool: 'refunds.create', args: REFUND };
  const waiting = biller.post('/v1/calls?wait=50', request);
  await chat.as('ben').click(await chat.card('billing', 'asks to run'), 'Approve');
  expect(await waiting).toMatchObject({ http: 201, state: 'completed', run_by: 'signoff' });
  expect(await biller.post('/v1/calls', request)).toMatchObject({ http: 200, state: 'completed' });
  expect(provider.requests).toHaveLength(1);
});

test('a refusal is failed, a write that may have happened is unknown, and neither is sent again', async () => {
  const { provider, run } = await startPayments({ tool: () => ({ timeout: '2s' }) });
  const cases = [
    ['failed', /answered 422/, () => [422, { error: 'no such invoice' }]],
    ['failed', /redirect/, () => [307, '', { location: '/elsewhere' }]],
    ['unknown', /redirect/, () => [303, '', { location: '/elsewhere' }]],
    ['unknown', /answered 503/, () => [503, 'busy']],
    ['unknown', /connection broke/, drop],
    ['unknown', /in time/, () => {}],
  ];
  for (const [place, [state, reason, handler]] of cases.entries()) {
    provider.on['POST /refunds'] = handler;
    expect(await run(refund(`INV-${place}`))).toMatchObject({
      state,
      state_reason: expect.stringMatching(reason),
    });
    expect(provider.requests).toHaveLength(place + 1);
  }
  provider.close();
  expect(await run()).toMatchObject({
    state: 'failed',
    state_reason: expect.stringContaining('ECONNREFUSED'),
  });
});

test('an idempotent write is tried three times at most, under one key, and a later refusal settles nothing', async () => {
  const world = await startPayments({ tool: () => ({ idempotent: true, timeout: '2s' }) });
  const { provider, run } = world;
  const answers = [() => {}, drop, provider.refund];
  provider.on['POST /refunds'] = (request) => (answers.shift() ?? (() => [500, {}]))(request);
  const call = await run();
  expect(call.state).toBe('completed');
  expect(provider.requests.map(({ headers }) => headers['idempotency-key'])).toEqual(Array(3).fill(call.ref));
  expect((await world.history(call.ref)).filter((type) => type === 'call.retried')).toHaveLength(2);

  expect(await run(refund('INV-2'))).toMatchObject({ state: 'unknown' });
  expect(provider.requests).toHaveLength(6);

  answers.push(drop, () => [409, {}]);
  expect(await run(refund('INV-3'))).toMatchObject({ state: 'unknown' });
});

test('a read is tried again, and fails when its tries are spent', async () => {
  const { provider, run } = await startPayments({ tool: () => ({ action: 'read' }) });
  provider.on['POST /refunds'] = () => [502, {}];
  expect(await run()).toMatchObject({ state: 'failed', result: { evidence: { status: 502 } } });
  expect(provider.requests).toHaveLength(3);
});

test.each([
  ['a pause', (world) => world.admin.post('/admin/commands', { command: 'pause', target: 'biller' })],
  ['a shorter tool list', (world) => world.reload({ agents: { biller: { allowed_tools: ['notes.*'] } } })],
])('%s stops a retry, and the outcome stays unknown', async (_, control) => {
  const world = await startPayments({ tool: () => ({ idempotent: true }) });
  world.provider.on['POST /refunds'] = async () => {
    await control(world);
    return [503, {}];
  };
  expect(await world.run()).toMatchObject({ state: 'unknown' });
  expect(world.provider.requests).toHaveLength(1);
});

test('an approved call waits out a pause, and runs when it is lifted', async () => {
  const world = await startPayments();
  const { admin, biller, chat, provider } = world;
  const call = await biller.submit();
  const card = await chat.card('billing', 'asks to run');
  await admin.post('/admin/commands', { command: 'pause', target: 'biller' });
  await chat.as('ben').click(card, 'Approve');
  await chat.card('billing', 'Approved by ben');
  await world.settled();
  expect(provider.requests).toEqual([]);
  await admin.post('/admin/commands', { command: 'resume', target: 'biller' });
  expect(await biller.read(call, 10)).toMatchObject({ state: 'completed' });
});

test('a tool taken off the agent’s list mid-task gives no effect', async () => {
  const world = await startPayments();
  const { admin, biller, chat, provider, run } = world;
  const { within } = await biller.startTask();
  const call = await biller.submit(within);
  const card = await chat.card('billing', 'asks to run');
  await admin.post('/admin/commands', { command: 'pause', target: 'biller' });
  await chat.as('ben').click(card, 'Approve');
  await chat.card('billing', 'Approved by ben');
  await world.reload({ agents: { biller: { allowed_tools: ['notes.*'] } } });
  await admin.post('/admin/commands', { command: 'resume', target: 'biller' });
  expect(await biller.read(call, 10)).toMatchObject({ state: 'cancelled' });
  expect(await run(within)).toMatchObject({ state: 'denied' });
  await world.settled();
  expect(provider.requests).toEqual([]);
});

test('a passed read-back verifies the call and its task, and settles a lost answer', async () => {
  const { biller, provider, run } = await startPayments({ tool: verified });
  const task = await biller.startTask({ done_when: { verified: ['refunds.create'] } });
  expect(await run(task.within)).toMatchObject({
    state: 'verified',
    result: { evidence: { status: 201 }, check: { passed: true, evidence: { status: 200, body: SMALL } } },
  });
  await biller.post(`${task.path}/finish`, { lease: task.lease });
  await until(async () => expect(await biller.get(task.path)).toMatchObject({ state: 'succeeded' }));

  provider.on['POST /refunds'] = (request) => provider.refund(request) && drop(request);
  expect(await run()).toMatchObject({ state: 'verified', result: { outcome: 'succeeded' } });
  expect(provider.effects).toHaveLength(2);
});

test('a read-back may use the answer, and waits a moment for a provider that lags', async () => {
  const { provider, run } = await startPayments({
    tool: (url) => ({ verify: { url: `${url}/refunds?id={result.id}`, expect: 'body.id == result.id' } }),
  });
  const answers = [[404, {}]];
  const find = provider.on['GET /refunds'];
  provider.on['GET /refunds'] = (request) => answers.shift() ?? find(request);
  expect(await run()).toMatchObject({ state: 'verified' });
  expect(provider.sentTo('GET /refunds').map(({ url }) => url)).toEqual(Array(2).fill('/refunds?id=re_1'));
});

test('a read-back that finds nothing leaves an unknown write unknown', async () => {
  const { provider, run } = await startPayments({
    tool: (url) => ({ verify: { ...verifyAt(url), expect: '!has(body.error)' } }),
  });
  provider.on['POST /refunds'] = drop;
  expect(await run()).toMatchObject({
    state: 'unknown',
    result: { outcome: 'unknown', check: { passed: false } },
  });
  expect(provider.sentTo('POST /refunds')).toHaveLength(1);
});

test('a deletion is verified by a 404, and not by an error', async () => {
  const { provider, run } = await startPayments({
    tool: (url) => ({ verify: { url: `${url}/gone`, expect: 'status != 200' } }),
  });
  provider.on['GET /gone'] = () => [404, {}];
  expect(await run()).toMatchObject({ state: 'verified' });
  provider.on['GET /gone'] = () => [500, {}];
  expect(await run()).toMatchObject({
    state: 'completed',
    state_reason: expect.stringContaining('could not be read'),
  });
});

test('whatever a provider answers is stored, within a limit', async () => {
  const { provider, run } = await startPayments();
  const answerTo = async (body) => {
    provider.on['POST /refunds'] = () => [200, body];
    const call = await run();
    expect(call.state).toBe('completed');
    return call.result.evidence;
  };
  const odd =
    '\uFEFF{"a\\u0000":"b\\u0000\\ud800","id":12345678901234567890,"far":1e999,"n":-1.5,"s":"9e99"}';
  expect((await answerTo(odd)).body).toEqual({
    'a\uFFFD': 'b\uFFFD\uFFFD',
    id: '12345678901234567890',
    far: '1e999',
    n: -1.5,
    s: '9e99',
  });
  expect(JSON.stringify(await answerTo('['.repeat(100_000) + ']'.repeat(100_000)))).toContain('too deeply');
  expect((await answerTo('<p>\0</p>')).body).toBe('<p>\uFFFD</p>');
  expect(await answerTo('')).toEqual({ status: 200 });

  const long = await answerTo(`${'x'.repeat(256 * 1_024 - 20)}${TOKEN}${'y'.repeat(3_000_000)}`);
  expect(long.truncated).toBe(true);
  expect(long.body).toMatch(/^x+$/);
});

describe.each(PLATFORMS)('on %s', (on) => {
  test('a provider that answers 200 and does nothing is never Verified, and a person is told', async () => {
    const { biller, chat, provider, run } = await startPayments({ on, tool: verified });
    provider.on['POST /refunds'] = () => [200, { ok: true }];
    const task = await biller.startTask({ done_when: { verified: ['refunds.create'] } });
    expect(await run(task.within)).toMatchObject({
      state: 'completed',
      result: { check: { passed: false } },
    });
    expect((await chat.card('billing', 'Check failed')).text).toContain('does not show the effect');
    await until(async () =>
      expect(await biller.get(task.path)).toMatchObject({ state: 'reconciliation_required' }),
    );
    expect(chat.cards('billing').filter(({ text }) => text.includes('Verified'))).toEqual([]);
  });

  test('a secret that the provider echoes is in no row, log line, card or response', async () => {
    const world = await startPayments({
      on,
      env: { SIGNOFF_LOG_LEVEL: 'trace' },
      tool: (url) => ({
        show: 'all',
        dry_run: { url: `${url}/plan` },
        verify: { url: `${url}/echo`, expect: 'true' },
      }),
    });
    const { biller, chat, provider } = world;
    const encoded = Buffer.from(TOKEN).toString('base64');
    const echo = (status) => () => [status, { seen: `Bearer ${TOKEN}`, [TOKEN]: encoded }];
    Object.assign(provider.on, {
      'GET /plan': echo(200),
      'GET /echo': echo(200),
      'POST /refunds': echo(500),
    });
    const call = await biller.submit();
    await chat.as('ben').click(await chat.card('billing', 'asks to run'), 'Approve');
    await chat.card('billing', 'Verified');
    const record = await biller.read(call);
    expect(record.result.evidence.body.seen).toBe('Bearer [secret]');
    await world.settled();

    const cards = chat.cards('billing').map(({ text }) => text);
    const everything = JSON.stringify([call, record, cards, world.logs]) + (await everyRow(world));
    expect(everything).toContain('INV-1001');
    for (const form of [TOKEN, encoded]) expect(everything).not.toContain(form);
  });
});

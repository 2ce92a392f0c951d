import { expect, test } from 'vitest';
import { REFUND, sampleConfig } from '../support/sample.ts';
import { clockAheadBy, startWorld, until } from '../support/world.ts';

const HOUR = 3_600_000;
const SMALL = { ...REFUND, amount: 5 };
const rules = (...first) => ({ rules: [...first, ...sampleConfig().rules] });

async function approved({ biller, chat }, invoice, fields = {}) {
  const call = await biller.submit({ args: { ...REFUND, invoice }, ...fields });
  await chat.as('ben').click(await chat.card('billing', invoice), 'Approve');
  expect((await biller.read(call, 10)).state).toBe('allowed');
  return call;
}

test('a person’s answer changes `decision` and no other field, and the snapshot never changes', async () => {
  const world = await startWorld();
  const call = await approved(world, 'INV-1');
  const { http: _, ...decision } = await world.biller.get(`/v1/calls/${call.call.call_id}/decision`);
  expect(Object.keys(decision)).toEqual(['call_id', 'decision', 'reason', 'allowed_tools', 'expires_at']);
  expect(decision).toEqual({ ...call.decision, decision: 'allow' });
  expect(call.snapshot).toMatchObject({
    principal: 'biller',
    action_class: 'write',
    resource: 'INV-1',
    approval_mode: 'person',
  });

  await world.reload({ tenant: 'renamed' });
  await world.biller.claim(call);
  expect(await world.biller.report(call)).toMatchObject({
    snapshot: call.snapshot,
    digest: call.digest,
    votes: [{ person: 'ben' }],
  });
  expect((await world.history(call.ref)).filter((type) => type !== 'call.shown')).toEqual(
    ['pending', 'allowed', 'running', 'completed'].map((state) => `call.${state}`),
  );
  for (const rewrite of ['update events set actor = type', 'delete from events', 'truncate events']) {
    await expect(world.sql(rewrite)).rejects.toMatchObject({ cause: { message: 'events is append-only' } });
  }
});

test('the same call again gets its record, and another under that id is refused', async () => {
  const world = await startWorld();
  const call = await world.biller.submit({ call_id: 'once', summary: 'why' });
  const again = { call_id: 'once', summary: 'why', args: { amount: 120, invoice: REFUND.invoice } };
  expect(await world.biller.submit(again)).toEqual({ ...call, http: 200 });
  for (const other of [
    { args: SMALL },
    { summary: 'another reason' },
    { plan: 'a plan' },
    { tool: 'notes.write' },
  ]) {
    expect(await world.biller.submit({ ...again, ...other })).toMatchObject({
      http: 409,
      code: 'call_id_reused',
    });
  }
  await world.settled();
  expect(world.chat.cards('billing')).toHaveLength(1);
});

test('one claim uses an approval up, and the first definite result stands', async () => {
  const world = await startWorld({ on: [] });
  const { biller } = world;
  const first = { call_id: 'c', args: SMALL, claim_id: 'attempt-1' };
  const call = await biller.submit(first);
  expect(call).toMatchObject({ http: 201, state: 'running' });
  expect(await biller.submit(first)).toMatchObject({ http: 200, state: 'running' });
  expect((await biller.claim(call)).http).toBe(200);
  expect(await biller.submit({ ...first, claim_id: 'attempt-2' })).toMatchObject({
    http: 409,
    code: 'claimed',
  });
  expect(await biller.report(call, 'succeeded', { claim_id: 'attempt-2' })).toMatchObject({
    http: 409,
    code: 'claimed',
  });
  expect(await biller.withdraw(call)).toMatchObject({ http: 409, code: 'running' });

  expect((await biller.report(call, 'unknown')).state).toBe('unknown');
  const done = await biller.report(call, 'succeeded', {
    evidence: { receipt: 're_1', echoed: 'sample-key-of-biller-0123456789' },
  });
  expect(done).toMatchObject({ state: 'completed', result: { evidence: { receipt: 're_1' } } });
  expect(JSON.stringify(done)).not.toContain('sample-key');
  expect((await biller.report(call, 'succeeded')).result).toEqual(done.result);
  expect(await biller.report(call, 'failed')).toMatchObject({ http: 409, code: 'completed' });
  expect(await biller.claim(call)).toMatchObject({ http: 409, code: 'completed' });
  expect((await world.history(call.ref)).at(-1)).toBe('call.refused');
});

test('a wait that runs out answers as it would have without, and one request can ask, wait and claim', async () => {
  const { biller, chat } = await startWorld();
  const call = await biller.submit();
  expect(await biller.claim(call, { wait: 0.05 })).toMatchObject({ http: 409, code: 'pending' });
  expect(await biller.read(call, 0.05)).toMatchObject({ http: 200, state: 'pending' });

  const whole = biller.post('/v1/calls?wait=30', {
    call_id: 'w',
    tool: 'notes.write',
    args: {},
    claim_id: 'attempt-1',
  });
  await chat.as('ana').click(await chat.card('billing', 'notes.write'), 'Approve');
  expect(await whole).toMatchObject({ http: 201, state: 'running' });
});

test.each([
  ['claim', (call) => [`/${call.call_id}/claim`, {}]],
  ['submission', (call) => ['', call]],
])('a waiting %s whose agent hung up does not use the approval', async (_, requestFor) => {
  const world = await startWorld();
  const call = await world.biller.submit();
  const { signals } = world.replicas[0].core;
  const gone = new AbortController();
  const headers = { authorization: 'Bearer sample-key-of-biller-0123456789' };
  const [path, fields] = requestFor(call.call);
  const body = JSON.stringify({ ...fields, claim_id: 'lost' });
  const request = { method: 'POST', headers, body, signal: gone.signal };
  const hungUp = fetch(`${world.url}/v1/calls${path}?wait=30`, request).catch(() => {});
  await until(() => expect(signals.awaited()).toHaveLength(1));
  gone.abort();
  await hungUp;
  await until(() => expect(signals.awaited()).toHaveLength(0));
  await world.chat.as('ana').click(await world.chat.card('billing'), 'Approve');
  expect((await world.biller.claim(call, { wait: 10 })).http).toBe(200);
});

test('expiry bounds both asking and claiming, and wakes whoever waits', async () => {
  const world = await startWorld();
  const unclaimed = await approved(world, 'INV-1');
  const unanswered = await world.biller.submit({ args: { ...REFUND, invoice: 'INV-2' } });
  const waiting = world.biller.claim(unanswered, { wait: 30 });
  await world.advance(25 * HOUR);
  expect(await waiting).toMatchObject({ http: 409, code: 'expired' });
  expect(await world.biller.claim(unclaimed)).toMatchObject({ http: 409, code: 'expired' });
  expect((await world.biller.read(unanswered)).decision).toEqual({
    ...unanswered.decision,
    decision: 'deny',
  });
  expect((await world.chat.card('billing', /Expired.*INV-2/s)).buttons).toEqual([]);
});

test('the database’s clock refuses a late claim that this process still takes to be in time', async () => {
  const world = await startWorld({ on: [] });
  const call = await world.biller.submit({ args: SMALL });
  await world.sql(clockAheadBy(25 * HOUR));
  expect(await world.biller.claim(call)).toMatchObject({ http: 409, code: 'expired' });
});

test('a withdrawn call closes its card, and a handed-off one asks a person to do it', async () => {
  const { biller, chat } = await startWorld({
    config: rules({ tools: ['notes.write'], decision: 'handoff', reason: 'people write notes' }),
  });
  const call = await biller.submit();
  await chat.card('billing', 'asks to run');
  expect(await biller.withdraw(call)).toMatchObject({
    http: 200,
    state: 'cancelled',
    decision: { decision: 'deny' },
  });
  expect((await chat.card('billing', 'biller withdrew it')).buttons).toEqual([]);

  const handed = await biller.submit({ tool: 'notes.write', args: { text: 'hello' } });
  expect(handed).toMatchObject({
    state: 'handed_off',
    decision: { decision: 'deny', reason: 'people write notes' },
  });
  expect(await chat.card('billing', 'For a person to do')).toMatchObject({
    buttons: ['Done', 'Not doing it'],
    text: expect.stringContaining('hello'),
  });
});

test('a destructive call asks whatever a rule says, and its approval is bound to its plan', async () => {
  const { biller, chat } = await startWorld({ config: rules({ tools: ['invoices.*'], decision: 'allow' }) });
  const remove = { tool: 'invoices.delete', args: { before: 2020 } };
  const call = await biller.submit({ ...remove, plan: 'Deletes 14 invoices' });
  expect(call).toMatchObject({
    state: 'pending',
    decision: { reason: expect.stringContaining('destructive') },
  });
  expect((await chat.card('billing', 'Deletes 14 invoices')).text).toContain('Destructive');
  expect((await biller.submit(remove)).digest).not.toBe(call.digest);
  await chat.card('billing', 'No plan was given');
});

test('a condition that cannot be evaluated errs toward strictness, and the reason says so', async () => {
  const when = 'args.size < 10';
  const config = rules(
    { tools: ['notes.write'], when, decision: 'allow' },
    { tools: ['invoices.list'], when, decision: 'deny' },
  );
  const { biller } = await startWorld({ on: [], config });
  const reason = expect.stringContaining('could not be evaluated');
  expect(await biller.submit({ tool: 'notes.write', args: {} })).toMatchObject({
    state: 'pending',
    decision: { reason },
  });
  expect(await biller.submit({ tool: 'invoices.list', args: {} })).toMatchObject({
    state: 'denied',
    decision: { reason },
  });
});

test('a write with no result becomes unknown, and the same write then asks until it is settled', async () => {
  const world = await startWorld();
  const { biller, chat } = world;
  const write = await biller.submit({ args: SMALL, claim_id: 'attempt-1' });
  const allowedEarlier = await biller.submit({ args: SMALL });
  const read = await biller.submit({ tool: 'invoices.list', args: {}, claim_id: 'attempt-1' });
  await world.advance(6 * 60_000);
  expect((await biller.read(write)).state).toBe('unknown');
  expect((await biller.read(read)).state).toBe('failed');
  expect(await biller.claim(write)).toMatchObject({ http: 409, code: 'unknown' });
  expect((await biller.claim(allowedEarlier)).http).toBe(409);
  expect((await chat.card('billing', 'Outcome unknown')).buttons).toEqual(['Record outcome']);

  expect((await biller.submit({ args: SMALL, claim_id: 'attempt-1' })).state).toBe('pending');
  await chat.card('billing', 'may already have happened');
  expect((await biller.submit({ args: { ...SMALL, amount: 6 } })).state).toBe('allowed');

  expect((await biller.report(write, 'failed')).state).toBe('failed');
  expect((await biller.submit({ args: SMALL })).state).toBe('allowed');
  await chat.card('billing', 'Failed: refunds.create');
});

test.each([
  ['its schema changes', { tools: { 'refunds.create': { schema: { required: ['invoice'] } } } }],
  ['a rule now denies it', rules({ tools: ['refunds.create'], decision: 'deny' })],
  ['it now needs two people', rules({ tools: ['refunds.create'], decision: 'ask', quorum: 2 })],
  ['its approver is removed', { groups: { leads: ['ana'] } }],
  ['its tool leaves the agent’s list', { agents: { biller: { allowed_tools: ['notes.*'] } } }],
])('an approval is void when %s', async (_, change) => {
  const world = await startWorld();
  const call = await approved(world, 'INV-1');
  await world.reload(change);
  expect(await world.biller.claim(call)).toMatchObject({ http: 409, code: 'cancelled' });
  await world.chat.card('billing', /Cancelled.*It did not run/s);
});

test('an unrelated config change voids nothing, and a bad one keeps the old config', async () => {
  const world = await startWorld();
  const call = await approved(world, 'INV-1');
  await world.reload({
    ...rules({ tools: ['notes.write'], decision: 'deny' }),
    tools: { 'refunds.create': { show: 'all', timeout: '9m' } },
  });
  await expect(world.reload({ agents: { biller: { aprovers: ['ana'] } } })).rejects.toThrow(
    /signoff\.yaml:\d+/,
  );
  await world.settled();
  expect((await world.biller.claim(call)).http).toBe(200);
  expect(await world.biller.submit({ tool: 'notes.write', args: {} })).toMatchObject({
    state: 'denied',
    snapshot: { policy_version: 2 },
  });
  expect(JSON.stringify(await world.sql('select config from configs'))).not.toContain('sample-key');
});

test('a call that must ask does not get past the deny that follows a spent limit', async () => {
  const tools = ['refunds.create'];
  const config = rules(
    { tools, decision: 'allow', limit: { calls: 1, per: '1h' } },
    { tools, decision: 'deny' },
  );
  const { biller } = await startWorld({ on: [], config });
  await biller.report(await biller.submit({ claim_id: 'attempt-1' }), 'unknown');
  expect((await biller.submit()).state).toBe('denied');
});

test('all the writes that a dead agent left running become unknown, each once, and no other agent’s', async () => {
  const tools = { 'notes.write': { timeout: '1h' } };
  const config = { ...rules({ tools: ['notes.write'], decision: 'allow' }), tools };
  const world = await startWorld({ on: [], config });
  const claim_id = 'attempt-1';
  const write = (_, index) => world.biller.submit({ args: { ...SMALL, memo: `${index}` }, claim_id });
  await Promise.all(Array.from({ length: 70 }, write));
  const patient = await world.agent('helper').submit({ tool: 'notes.write', args: {}, claim_id });
  await world.advance(6 * 60_000);

  const events = await world.sql(
    `select count(*), count(distinct call) as calls from events where type = 'call.unknown'`,
  );
  expect(events).toEqual([{ count: 70, calls: 70 }]);
  expect((await world.agent('helper').read(patient)).state).toBe('running');
  expect((await write(undefined, 69)).state).toBe('pending');
});

import { describe, expect, test } from 'vitest';
import { DATABASE_KINDS, postgresAvailable } from '../support/database.ts';
import { REFUND } from '../support/sample.ts';
import { clockAheadBy, PLATFORMS, until } from '../support/world.ts';
import { ALLOWED, startBacklog } from './support.ts';

/** A few hundred rows, where all of them would be over a hundred mebibytes. */
const FEW_KIBIBYTES = 1_000;
const CANCELLED = { http: 409, code: 'cancelled' };

const rewritten = async (world, table) =>
  (await world.sql(`select count(*)::int from ${table} where state like 'cancel%'`))[0].count;

test.each(DATABASE_KINDS)(
  'on %s, every control answers with 108,000 calls unclaimed, and neither reads nor writes them all',
  async (database) => {
    const world = await startBacklog({ on: PLATFORMS, database });
    const { biller, slack, teams } = world;
    const calls = await world.seedCalls(108_000, ALLOWED);
    await world.stallBatches();
    const { kibibytes } = await world.reading(async () => {
      for (const say of [
        (words) => slack.as('ana').type('billing', words),
        (words) => teams.as('ana').type('billing', words),
        (words) => world.control(...words.split(' ')),
      ]) {
        expect((await say('pause biller')).text).toContain('Paused biller');
        expect(await biller.claim(calls)).toMatchObject({ code: 'paused' });
        expect((await say('resume biller')).text).toContain('Going on');
      }
      const status = await slack.as('ana').type('billing', 'agent-status');
      expect(status.text).toContain('108000 calls allowed');
      const question = await slack.as('ana').press(status, 'Cancel its work');
      expect(question.text).toContain('108000 allowed calls');
      const receipt = await slack.as('ana').press(question, 'Yes, cancel all');
      expect(receipt.text).toMatch(/Cancelled the work of biller.*108000 open approvals closed/s);
      await world.holdsFollowed();
    });
    expect(kibibytes).toBeLessThan(FEW_KIBIBYTES);
    expect(await rewritten(world, 'calls')).toBe(0);
    for (const call of [calls.copy(1), calls.copy(54_000), calls])
      expect(await biller.claim(call)).toMatchObject(CANCELLED);
  },
  120_000,
);

describe.each(PLATFORMS)('on %s', (on) => {
  test('what the batches have not reached is over all the same, and a crash loses none of it', async () => {
    const world = await startBacklog({ on });
    const { biller, chat } = world;
    const ana = chat.as('ana');
    const other = world.database.kind === 'postgres' ? await world.addReplica() : undefined;
    const elsewhere = world.agent('biller', other);
    const allowed = await world.seedCalls(700, ALLOWED);
    const running = await biller.submit({ ...ALLOWED, claim_id: 'attempt-1' });
    const asking = await biller.submit();
    const card = await chat.card('billing');
    const secret = await biller.startTask({ channel: null, owner: 'ben' });
    await world.seedCalls(50, { ...ALLOWED, ...secret.within });
    // The other replica now has the call and the agent's state in its cache.
    await elsewhere.read(allowed);
    const revive = await world.stallBatches();

    const { text } = await ana.type('billing', 'cancel biller');
    expect(text).toMatch(
      /Cancelling the work.*Stopped:\W*701 open approvals closed.*1 call \(refunds.create\)/s,
    );
    expect(await rewritten(world, 'calls')).toBe(0);
    for (const agent of [elsewhere, biller]) {
      expect(await agent.claim(allowed)).toMatchObject(CANCELLED);
      expect(await agent.claim(running)).toMatchObject(CANCELLED);
      expect(await agent.read(allowed.copy(3))).toMatchObject({
        state: 'cancelled',
        state_reason: 'ana cancelled the work of biller',
        decision: { decision: 'deny' },
      });
    }
    expect(await elsewhere.read(asking, 30)).toMatchObject({ state: 'cancelled' });
    expect(await biller.submit({ ...ALLOWED, call_id: allowed.copy(4), claim_id: 'a' })).toMatchObject({
      state: 'cancelled',
    });
    expect((await ana.press(card, 'Approve')).text).toContain('The call is cancelled');
    expect((await biller.report(running)).state).toBe('completed');
    expect((await ana.type('billing', 'agent-status')).text).toContain('No open work here: biller');
    expect((await ana.type('billing', 'cancel biller')).text).toContain(
      'nothing that you can see here was open',
    );

    const next = await elsewhere.submit(ALLOWED);
    await world.restart();
    expect(await biller.claim(allowed)).toMatchObject(CANCELLED);
    await revive();
    await world.batchesDone();
    expect(await world.countsBy('state', 'calls')).toEqual({ cancelled: 751, completed: 1, allowed: 1 });
    expect(await world.countsBy('actor', "events where type = 'call.cancelled'")).toEqual({ ana: 751 });
    expect((await biller.claim(next)).state).toBe('running');
    await chat.card('billing', 'Cancelled');
  });

  test('Deny the rest takes the oldest thousand of many that wait, and the inbox reads only what it shows', async () => {
    const world = await startBacklog({ on });
    const ana = world.chat.as('ana');
    const calls = await world.seedCalls(20_000, {});
    const question = await world.reading(async () => {
      const page = await ana.press(await ana.type('@ana', 'approvals'), 'Review all 20000');
      expect(page.text).toMatch(/19990 calls wait after this page.*covers the oldest 1000 calls/s);
      return ana.press(page, 'Deny the rest');
    });
    expect(question.kibibytes).toBeLessThan(2 * FEW_KIBIBYTES);
    expect(question.text).toContain('It leaves 19000 others');
    const before = await world.sql("select epoch from agents where name = 'biller'");
    expect((await ana.press(question, 'Deny 1000 calls')).text).toContain('You denied 1000 calls');
    const after = await world.sql("select epoch from agents where name = 'biller'");
    // One for each transaction.
    expect(after[0].epoch - before[0].epoch).toBeLessThan(10);
    expect((await world.biller.read(calls.copy(1_000))).state).toBe('denied');
    expect((await world.biller.read(calls.copy(1_001))).state).toBe('pending');
  });
});

test('a cancel tells old work from new when the clock stands still, or goes back', async () => {
  const world = await startBacklog({ on: [] });
  const { biller } = world;
  await world.sql(
    `create or replace function signoff_now() returns bigint language sql return ${Date.now()}`,
  );
  const old = await world.seedCalls(300, ALLOWED);
  const oldTask = await biller.startTask();
  const revive = await world.stallBatches();
  await world.control('cancel', 'biller');
  const task = await biller.startTask();
  await world.sql(clockAheadBy(-60_000));
  await world.advance(-60_000);
  const calls = [
    await biller.submit(ALLOWED),
    await biller.submit({ args: { invoice: 'INV-2', amount: 5 }, ...task.within }),
  ];

  expect(await biller.claim(old)).toMatchObject(CANCELLED);
  expect((await biller.claim(calls[0])).state).toBe('running');
  await revive();
  await world.batchesDone();
  expect((await biller.claim(calls[1])).state).toBe('running');
  expect((await biller.get(oldTask.path)).state).toBe('cancelled');
});

test('20,000 open tasks are counted in SQL, and none that a cancel covers is leased or listed again', async () => {
  const world = await startBacklog();
  const { biller, chat } = world;
  const say = async (words) => (await chat.as('ana').type('billing', words)).text;
  const tasks = await world.seedTasks(20_000, { environment: 'laptop' });
  const busy = await biller.startTask();
  const write = await biller.submit({ ...ALLOWED, ...busy.within, claim_id: 'attempt-1' });
  await biller.post(`${tasks.copy(1)}/release`, { lease: tasks.lease });
  await world.stallBatches();

  const { kibibytes } = await world.reading(async () => {
    expect(await say('agent-status')).toContain('20001 open tasks');
    expect(await say('disconnect')).toContain('Disconnect laptop');
    expect(await say('disconnect laptop')).toContain('in 20000 tasks');
    expect(await say('resume biller')).toContain('And 19995 others');
    expect(await say('reconnect laptop')).toContain('Going on');
    expect(await say('cancel biller')).toMatch(/Cancelling.*20001 tasks.*Not over yet:\W*1 task,/s);
    await world.holdsFollowed();
  });
  expect(kibibytes).toBeLessThan(FEW_KIBIBYTES);
  expect(await rewritten(world, 'tasks')).toBe(0);

  expect(await biller.post(`${tasks.copy(1)}/lease`)).toMatchObject(CANCELLED);
  expect((await biller.get('/v1/tasks?state=ready')).tasks).toEqual([]);
  expect(await biller.submit({ ...ALLOWED, ...tasks.within })).toMatchObject(CANCELLED);
  expect(await biller.get(tasks.path)).toMatchObject({
    state: 'cancelled',
    state_reason: 'ana cancelled it',
  });
  expect(await say(`agent-status ${tasks.ref}`)).toContain('Cancelled');
  expect((await biller.get(busy.path)).state).toBe('cancel_requested');
  // As while any task is being cancelled, a write outside the tasks asks.
  expect((await biller.submit(ALLOWED)).state).toBe('pending');
  expect(await biller.post(`${busy.path}/heartbeat`, { lease: busy.lease })).toMatchObject({
    signal: 'cancel',
  });
  await biller.report(write);
  await until(async () => expect(await world.history(busy.ref)).toContain('task.cancelled'));
});

test('the batches end each task once, lift its holds and tell its owner in one message', async () => {
  const world = await startBacklog();
  const tasks = await world.seedTasks(300, { owner: 'ben', environment: 'laptop' });
  await world.seedCalls(30, { ...ALLOWED, ...tasks.within });
  await world.control('disconnect', 'laptop');
  await world.chat.as('ana').type('billing', 'cancel biller');
  await world.batchesDone();
  expect(await world.countsBy('type', "events where type like '%cancel%'")).toEqual({
    'task.cancel_requested': 300,
    'task.cancelled': 300,
    'call.cancelled': 30,
  });
  expect(await world.sql('select from holds')).toEqual([]);
  await world.chat.card('@ben', 'ana cancelled 300 of your tasks');
  expect(world.chat.cards('@ben')).toHaveLength(1);
});

test.each([
  ['cancelled', 'cancelled', (world, task) => world.control('cancel', task.ref)],
  ['finished', 'cancelled', ({ biller }, { path, lease }) => biller.post(`${path}/finish`, { lease })],
  [
    'narrowed',
    'superseded',
    ({ biller }, { path, lease }) => biller.post(`${path}/intent`, { lease, forbidden_tools: ['notes.*'] }),
  ],
])('a task that is %s closes a batch of its calls, and leaves the others %s', async (_, state, end) => {
  const world = await startBacklog({ on: [] });
  const { biller } = world;
  const task = await biller.startTask();
  const calls = await world.seedCalls(1_000, { ...ALLOWED, ...task.within });
  const outside = await biller.submit(ALLOWED);
  const revive = await world.stallBatches();
  expect((await end(world, task)).http).toBe(200);
  expect(await world.countsBy('state', 'calls')).toEqual({ [state]: 200, allowed: 801 });
  expect(await biller.claim(calls)).toMatchObject({ code: state });
  await revive();
  await world.batchesDone();
  expect(await world.countsBy('state', 'calls')).toEqual({ [state]: 1_000, allowed: 1 });
  expect((await biller.claim(outside)).state).toBe('running');
});

test.each([
  ['biller', 600],
  ['bank', 300],
])('restoring %s before the batches have run brings no approval back', async (name, closed) => {
  const world = await startBacklog({
    env: { BANK_TOKEN: 'sample-bank-token-0123456789' },
    config: {
      credentials: { bank: { owner: 'ben', env: 'BANK_TOKEN' } },
      tools: { 'notes.write': { credential: 'bank', http: { method: 'POST', url: 'http://127.0.0.1:9/' } } },
    },
  });
  const { biller, chat } = world;
  const asking = await world.seedCalls(300, { tool: 'notes.write', args: {} });
  const card = await chat.card('billing');
  await world.seedCalls(300, ALLOWED);
  const revive = await world.stallBatches();
  expect((await world.control('credential-revoke', name)).text).toContain(`${closed} open approvals closed`);
  await world.control('restore', name);

  expect((await biller.read(asking.copy(1))).state_reason).toContain('revoked');
  expect((await chat.as('ana').press(card, 'Approve')).text).toContain('The call is cancelled');
  const next = await biller.submit({ tool: 'notes.write', args: {} });
  await revive();
  await world.batchesDone();
  expect(await rewritten(world, 'calls')).toBe(closed);
  expect((await biller.read(next)).state).toBe('pending');
});

test.skipIf(!postgresAvailable)('a process that is killed between two batches loses nothing', async () => {
  const world = await startBacklog({ on: [], database: 'postgres', process: true });
  const calls = await world.seedCalls(6_000, ALLOWED);
  await world.control('cancel', 'biller');
  await until(async () => expect(await rewritten(world, 'calls')).toBeGreaterThan(0));
  await world.restart(async () => {
    expect(await rewritten(world, 'calls')).toBeLessThan(6_000);
    await world.sql("update jobs set run_at = 0 where kind = 'cutoff'");
  });
  expect(await world.biller.claim(calls)).toMatchObject(CANCELLED);
  await world.batchesDone();
  expect(await world.countsBy('type', "events where type = 'call.cancelled'")).toEqual({
    'call.cancelled': 6_000,
  });
});

test('an agent’s state stays small beside many doubts and denials, and each of them still counts', async () => {
  const world = await startBacklog();
  const { biller, chat } = world;
  const write = (invoice, more) => ({ args: { invoice, amount: 5 }, ...more });
  const claimed = { claim_id: 'attempt-1' };
  const doubt = (call) => biller.report(call, 'unknown').then(world.settled);
  await world.seedCalls(20_000, write('INV-1', claimed), { next: doubt });
  await world.sql(`insert into denials (agent, fingerprint, until)
    select 'biller', md5(n::text), signoff_now() + 60000 from generate_series(1, 20000) as n`);
  const denied = await biller.submit();
  await chat.as('ana').click(await chat.card('billing', 'asks to run'), 'Deny');
  await biller.read(denied, 10);
  await world.sql(
    `update calls set state = 'unknown' where ref = '${(await biller.submit(write('INV-2', claimed))).ref}'`,
  );
  await world.control('pause', 'biller');
  await world.control('resume', 'biller');

  const { kibibytes } = await world.reading(async () => {
    expect((await biller.submit(write('INV-2'))).decision.reason).toContain('may already have happened');
    expect((await biller.submit({ args: REFUND })).decision.reason).toContain('just denied');
    expect((await biller.submit(write('INV-3'))).state).toBe('allowed');
  });
  expect(kibibytes).toBeLessThan(FEW_KIBIBYTES / 4);
});

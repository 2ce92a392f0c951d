// What one agent can do to the others, under the product's own time limits on the database.
import { sql } from 'drizzle-orm';
import { describe, expect, onTestFinished, test } from 'vitest';
import { commitChanges } from '../../src/operations/commit/commit.ts';
import { takeFence } from '../../src/store/fence.ts';
import { tamper, textAt, verify } from '../audit/support.ts';
import { startRelay } from '../store/relay.ts';
import { openFresh, postgresAvailable } from '../support/database.ts';
import { startWorld, until } from '../support/world.ts';
import {
  freeze,
  inFlight,
  LIMITED,
  LONG,
  MIB,
  pipeline,
  SMALL_REFUND,
  shareIn,
  times,
  waitingForLocks,
} from './support.ts';

const start = (options = {}) => startWorld({ on: [], patient: false, ...options });

/** All that an innocent agent does: an allowed call, one that asks, a task, and reads of them. */
async function isServed(world) {
  const helper = world.agent('helper');
  const allowed = await helper.submit({ tool: 'invoices.list', args: {}, claim_id: 'attempt-1' });
  expect((await helper.report(allowed)).state).toBe('completed');
  const asking = await helper.submit({ tool: 'notes.write', args: {} });
  expect((await helper.read(asking)).state).toBe('pending');
  expect((await helper.startTask()).state).toBe('running');
}

const pause = async (world, target = 'biller') =>
  expect(await world.admin.post('/admin/commands', { command: 'pause', target })).toMatchObject({
    done: true,
  });

test('an agent that leaves allowed calls unclaimed is refused at 10,000, whoever took them', async () => {
  const world = await start();
  await world.biller.submit(SMALL_REFUND);
  await world.restart();
  for (let part = 0; part < 10; part++)
    await world.sql(`insert into calls
      select md5('${part} ' || n), agent, task, state, version, open, deadline, created_at, changed_at, document, terms, progress,
        created_epoch, credential, likeness
      from (select * from calls limit 1) original, generate_series(1, 998) n`);

  const answers = await Promise.all(times(50, () => world.biller.submit(SMALL_REFUND)));
  const taken = answers.filter(({ http }) => http === 201);
  expect(taken).toHaveLength(19);
  expect(answers.filter(({ code }) => code === 'rate_limited')).toHaveLength(31);
  await isServed(world);
  await world.biller.withdraw(taken[0]);
  expect((await world.biller.submit(SMALL_REFUND)).http).toBe(201);
  expect(await world.biller.submit(SMALL_REFUND)).toMatchObject(LIMITED);
  await pause(world);
});

describe.skipIf(!postgresAvailable)('on PostgreSQL', () => {
  test('while one agent’s fence is held for 4 s, the others are served, and then so is it', async () => {
    const world = await start({ database: 'postgres' });
    const { biller } = world;
    const job = { kind: 'advance', subject: (await biller.startTask()).ref, agent: 'biller' };
    await commitChanges(world.replicas[0].core, { jobs: [{ ...job, delayMs: 3_600_000 }] });
    const thaw = await freeze(
      world,
      `select take_fence('["biller"]'); update jobs set version = version + 1`,
    );
    const thawed = thaw(4);

    const own = [...times(40, () => biller.submit(SMALL_REFUND)), ...times(10, () => biller.startTask())];
    // Behind the same transaction, as when a card of that agent is to be drawn again.
    commitChanges(world.replicas[0].core, { jobs: [job] }).catch(() => {});
    await until(async () => expect(await waitingForLocks(world)).toBe(2));
    await isServed(world);
    await pause(world, 'helper');
    expect(await waitingForLocks(world)).toBeGreaterThan(0);

    await thawed;
    expect(new Set((await Promise.all(own)).map(({ state }) => state))).toEqual(
      new Set(['allowed', 'running']),
    );
  });

  test('a replica that falls silent in the middle of a statement loses its fence', async () => {
    const world = await start({ database: 'postgres' });
    let onAnswer = () => {};
    const relay = await startRelay(world.database.env.DATABASE_URL, (bytes) => {
      onAnswer();
      return bytes;
    });
    const silent = await openFresh({ env: { DATABASE_URL: relay.url } });
    onTestFinished(() => Promise.all([relay.close(), silent.close()]));
    const stuck = silent.transaction(async (tx) => {
      await takeFence(tx, ['biller']);
      // The server has described the statement, and never gets its parameters.
      onAnswer = relay.fallSilent;
      await tx.execute(sql`select ${1}::int`);
    });
    stuck.catch(() => {});
    const holders = () =>
      world.sql(`select state from pg_stat_activity join pg_locks using (pid)
        where datname = current_database() and locktype = 'advisory' and classid = 2 and mode = 'ExclusiveLock'`);
    await until(async () => expect(await holders()).toEqual([{ state: 'active' }]));
    await until(async () => expect(await holders()).toEqual([]));
    expect((await world.biller.submit(SMALL_REFUND)).state).toBe('allowed');
  });

  test('24 slow reads of any kind leave the pool to others', async () => {
    const world = await start({ database: 'postgres' });
    const { biller } = world;
    const helper = world.agent('helper');
    const task = await biller.startTask();
    const { lease } = task;
    const call = await biller.submit({ ...task.within, ...SMALL_REFUND });
    const own = await helper.submit({ tool: 'invoices.list', args: {} });
    const blockers = {
      memories: () => biller.post(`${task.path}/recall`, { lease }),
      schemas: () => biller.get(`/v1/calls/${call.call.call_id}/schema`),
      triggers: () => biller.get('/v1/schedules'),
      events: () => biller.get(`${task.path}/events`),
      holds: () => biller.get('/v1/tasks?state=ready'),
      tasks: () => biller.post(`${task.path}/heartbeat`, { lease, step: 'counting' }),
      // The agent's state is read again before each refusal.
      denials: () => biller.claim('no-such-call'),
    };
    // The first look opens the database, which reads tables that are about to be locked.
    expect(await waitingForLocks(world)).toBe(0);
    for (const [table, read] of Object.entries(blockers)) {
      const thaw = await freeze(world, `lock table ${table}`);
      const reads = times(24, read);
      await inFlight(world, 24);
      await until(async () => expect(await waitingForLocks(world)).toBeGreaterThan(0));
      expect((await helper.read(own)).http).toBe(200);
      // A few sweeps may wait for the table too.
      expect(await waitingForLocks(world), table).toBeLessThan(5);
      await thaw();
      for (const { http } of await Promise.all(reads))
        expect(http, table).toBe(table === 'denials' ? 404 : 200);
    }
  });
});

test('an agent’s backlog of recalls is ahead of no other agent, no pause and none of its own results', async () => {
  const world = await start();
  const { biller } = world;
  const { path, lease } = await biller.startTask();
  const running = await biller.submit({ ...SMALL_REFUND, claim_id: 'attempt-1' });
  await biller.post('/v1/memories', { owner: 'ana', scope: 'public', text: 'Invoices go out monthly' });
  let stopped = false;
  let recalls = 0;
  const loops = times(24, async () => {
    for (; !stopped; recalls++)
      expect((await biller.post(`${path}/recall`, { lease })).memories).toHaveLength(1);
  });
  await until(() => expect(recalls).toBeGreaterThan(24));
  await isServed(world);
  const before = recalls;
  expect((await biller.report(running, 'unknown')).state).toBe('unknown');
  expect(recalls - before).toBeLessThan(12);
  await pause(world);
  stopped = true;
  await Promise.all(loops);
});

test('denied 1 MiB calls on 32 connections hold nobody up, and are not stored whole', async () => {
  const world = await start();
  const { biller } = world;
  await isServed(world);
  const request = (index) => ({
    call_id: `c${index}`,
    args: { invoice: 7, memo: LONG },
    summary: 'Refund it',
    plan: [1],
  });
  let answered = 0;
  const flood = times(32, (index) => biller.submit(request(index)).finally(() => answered++));
  await Promise.race(flood);
  const helper = world.agent('helper');
  expect((await helper.submit({ tool: 'invoices.list', args: {} })).state).toBe('allowed');
  expect(answered).toBeLessThan(24);

  const [first, ...rest] = await Promise.all(flood);
  expect(new Set(rest.map(({ state }) => state))).toEqual(new Set(['denied']));
  expect(first).toMatchObject({
    http: 201,
    omitted: true,
    state_reason: expect.stringContaining('not kept'),
  });
  expect(first.call).toEqual({ call_id: 'c0', dot_id: 'biller', tool: 'refunds.create', args: {} });
  expect(first.errors.map(({ path }) => path).sort()).toEqual(['/args/amount', '/args/invoice']);
  const [{ longest }] = await world.sql('select max(length(calls::text)) as longest from calls');
  expect(longest).toBeLessThan(5_000);

  expect(await biller.submit(request(0))).toEqual({ ...first, http: 200 });
  for (const other of [{ args: {} }, { summary: 'Another' }, { plan: undefined }])
    expect((await biller.submit({ ...request(0), ...other })).code).toBe('call_id_reused');
  const small = await biller.submit({ args: { invoice: 7 } });
  expect([small.state, small.omitted, small.call.args]).toEqual(['denied', undefined, { invoice: 7 }]);

  expect((await verify(world)).code).toBe(0);
  expect(JSON.parse(await textAt(world, `/audit/calls/${first.ref}`)).matches_ledger).toBeNull();
  await tamper(
    world,
    `update calls set document = (document::jsonb || '{"args": {}}')::json, terms = (terms::jsonb || '{"omitted": ""}')::json
       where ref = '${small.ref}';
     update calls set document = (document::jsonb || '{"args": {"amount": 1}}')::json where ref = '${first.ref}'`,
  );
  const { text } = await verify(world);
  for (const { ref } of [small, first]) expect(text).toContain(`Call ${ref} no longer matches`);
});

test('of 400 pipelined reads whose answers nobody reads, one is in memory', async () => {
  const world = await start();
  await world.biller.submit({ ...SMALL_REFUND, call_id: 'large', summary: LONG });
  const requests = times(400, () => ['/v1/calls/large']);
  requests[50] = ['/v1/calls', { call_id: 'behind', tool: 'invoices.list', args: {} }];
  const { statuses } = pipeline(world, requests);
  await until(() => expect(shareIn(world).hasClosable).toBe(true));

  await isServed(world);
  expect((await world.biller.read('behind')).http).toBe(404);
  expect(shareIn(world).bytes).toBeLessThan(2 * MIB);
  const answers = await statuses();
  expect(answers.slice(0, 101)).toEqual(times(101, (index) => (index === 50 ? 201 : 200)));
  expect(new Set(answers.slice(101))).toContain(429);
  await until(() => expect(shareIn(world)).toMatchObject({ weight: 0, bytes: 0 }));
});

test('unread answers on many connections stay within the share, and a result still lands', async () => {
  const world = await start({ config: { agents: { biller: { share: { mebibytes: 3 } } } } });
  const { biller } = world;
  const large = await biller.submit({
    ...SMALL_REFUND,
    call_id: 'large',
    claim_id: 'attempt-1',
    summary: LONG,
  });
  const readers = times(12, () =>
    pipeline(
      world,
      times(40, () => ['/v1/calls/large']),
    ),
  );
  await until(async () => expect(await biller.read(large)).toMatchObject(LIMITED));
  await isServed(world);
  expect((await biller.report(large)).state).toBe('completed');

  const result = ['/v1/calls/large/result', { claim_id: 'attempt-1', outcome: 'succeeded' }];
  const reporters = times(12, () =>
    pipeline(
      world,
      times(40, () => result),
    ),
  );
  // A connection that has been closed refuses the next write.
  await until(() =>
    expect(reporters.filter(({ socket }) => !socket.write('\r\n')).length).toBeGreaterThan(8),
  );
  await until(() => expect(shareIn(world).bytes).toBeLessThan(4 * MIB));

  for (const { socket } of [...readers, ...reporters]) socket.destroy();
  await until(() => expect(shareIn(world)).toMatchObject({ weight: 0, bytes: 0 }));
  expect((await biller.read(large)).http).toBe(200);
});

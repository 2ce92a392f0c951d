import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import net from 'node:net';
import { expect, test } from 'vitest';
import { Signoff } from '../../src/client/index.ts';
import { start } from '../client/support.ts';
import { connect } from '../mcp/support.ts';
import { SIGNOFF } from '../support/replica.ts';
import { keyOf } from '../support/sample.ts';
import { startWorld, until } from '../support/world.ts';
import { startAt, tracker } from '../triggers/support.ts';
import { begin, inFlight, LIMITED, LONG, MIB, occupy, SMALL_REFUND, shareIn, times } from './support.ts';

const withShare = (share) => startWorld({ on: [], config: { agents: { biller: { share } } } });

test('past its requests, an agent is refused before its body is read, and its results and stops get through', async () => {
  const world = await withShare({ requests: 3 });
  const { biller } = world;
  const [task, other] = [await biller.startTask(), await biller.startTask()];
  const running = await biller.submit({ ...SMALL_REFUND, claim_id: 'attempt-1' });
  const asking = await biller.submit();
  const free = await occupy(world, 3);

  for (const path of ['/v1/calls', '/v1/tasks', '/v1/memories'])
    expect(await begin(world, path, { 'content-length': 100 }).answer).toMatchObject({
      ...LIMITED,
      retryAfter: '1',
      detail: expect.stringContaining('share.requests'),
    });
  expect(await biller.get('/v1/schedules')).toMatchObject(LIMITED);
  expect((await world.agent('helper').submit({ tool: 'invoices.list', args: {} })).http).toBe(201);

  expect((await biller.report(running)).state).toBe('completed');
  expect((await biller.withdraw(asking)).state).toBe('cancelled');
  expect((await biller.post(`${other.path}/finish`, { lease: other.lease })).state).toBe('succeeded');
  await world.admin.post('/admin/commands', { command: 'pause', target: task.ref });
  expect((await biller.post(`${task.path}/heartbeat`, { lease: task.lease })).signal).toBe('pause');
  expect((await biller.post(`${task.path}/release`, { lease: task.lease })).http).toBe(200);

  await world.reload({ agents: { biller: { share: { requests: 4 } } } });
  expect((await biller.submit()).http).toBe(201);
  await free();
  expect(shareIn(world)).toMatchObject({ weight: 0, bytes: 0 });
});

test('a sender that asked to close the connection can finish its refused body, and so keeps the answer', async () => {
  const world = await withShare({ requests: 1 });
  await occupy(world, 1);
  const socket = net.connect({ port: new URL(world.url).port, host: '127.0.0.1', allowHalfOpen: true });
  const closed = once(socket, 'close');
  const headers = `host: signoff\r\nauthorization: Bearer ${keyOf('biller')}\r\nconnection: close`;
  socket.write(`POST /v1/calls HTTP/1.1\r\n${headers}\r\ncontent-length: ${MIB}\r\n\r\n`);
  expect(String(await once(socket, 'data'))).toContain('429');
  for (let part = 0; part < 4; part++) {
    await world.admin.get('/healthz');
    socket.write(Buffer.alloc(MIB / 4));
  }
  socket.end();
  expect(await closed).toEqual([false]);
});

test('a held long poll costs a tenth of a request', async () => {
  const world = await withShare({ requests: 3 });
  const call = await world.biller.submit();
  const held = [];
  while (held.length < 21) {
    held.push(world.biller.read(call, 60));
    await inFlight(world, held.length / 10);
  }
  expect(await world.biller.read(call, 60)).toMatchObject(LIMITED);
  await world.biller.withdraw(call);
  expect((await Promise.all(held)).map(({ state }) => state)).toEqual(times(21, () => 'cancelled'));
  await inFlight(world, 0);
});

test('bytes count whether or not their length is declared, and large results still get through', async () => {
  const world = await withShare({ mebibytes: 2 });
  const { biller } = world;
  const running = await Promise.all(
    [1, 2, 3].map((amount) => biller.submit({ args: { invoice: 'INV-1', amount }, claim_id: 'attempt-1' })),
  );
  const free = await occupy(world, 2, MIB - 10_000);

  const refused = { ...LIMITED, detail: expect.stringContaining('share.mebibytes') };
  expect(await biller.submit({ summary: LONG })).toMatchObject(refused);
  const chunked = begin(world, '/v1/calls');
  chunked.write(LONG);
  expect(await chunked.answer).toMatchObject(refused);
  expect((await biller.submit()).http).toBe(201);
  const reported = await Promise.all(
    running.map((call) => biller.report(call, 'succeeded', { evidence: LONG })),
  );
  expect(reported.map(({ state }) => state)).toEqual(times(3, () => 'completed'));

  await free();
  expect((await biller.submit({ summary: LONG })).http).toBe(201);
  const endless = begin(world, '/v1/calls');
  endless.write(LONG + LONG);
  expect(await endless.answer).toMatchObject({ http: 413, code: 'too_large' });
  await until(() => expect(shareIn(world)).toMatchObject({ weight: 0, bytes: 0 }));
});

test('open calls and open tasks are refused only when they would be one more', async () => {
  const { biller } = await withShare({ open_calls: 3, open_tasks: 2 });
  const burst = await Promise.all(
    times(8, (index) => biller.submit({ ...SMALL_REFUND, call_id: `c${index}` })),
  );
  const open = burst.filter(({ http }) => http === 201);
  expect(open).toHaveLength(3);
  expect(await biller.submit()).toMatchObject({
    ...LIMITED,
    detail: expect.stringContaining('share.open_calls'),
  });
  expect((await biller.submit({ tool: 'unlisted' })).state).toBe('denied');
  const claimed = await biller.submit({ ...open[0].call, claim_id: 'attempt-1' });
  expect(claimed.state).toBe('running');
  expect(await biller.submit()).toMatchObject(LIMITED);
  await biller.report(claimed);
  expect((await biller.submit()).http).toBe(201);

  const create = (task_id) => biller.post('/v1/tasks', { task_id, outcome: 'Chase overdue invoices' });
  const first = await biller.startTask();
  await create('second');
  expect(await create('third')).toMatchObject(LIMITED);
  expect((await create('second')).http).toBe(200);
  await biller.post(`${first.path}/finish`, { lease: first.lease });
  expect((await create('third')).http).toBe(201);
});

test('a burst that is within the share still stops at 1,000 pending calls', async () => {
  const { biller } = await startWorld({ on: [] });
  const answers = await Promise.all(times(1_100, () => biller.submit()));
  expect(answers.filter(({ http }) => http === 201)).toHaveLength(1_000);
  expect(answers.filter(({ code }) => code === 'too_many_pending')).toHaveLength(100);
});

test('/mcp uses the same share, and takes a cancellation past it', async () => {
  const world = await withShare({ requests: 2 });
  const post = (message) => {
    const body = JSON.stringify(message);
    return fetch(`${world.url}/mcp`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${keyOf('biller')}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body,
    });
  };
  const list = (id) => ({ jsonrpc: '2.0', id, method: 'tools/list' });
  expect((await post(times(3, list))).status).toBe(429);
  const free = await occupy(world, 2);

  const refused = await post(list(1));
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  expect((await refused.json()).error.data).toEqual({ code: 'rate_limited' });
  expect((await begin(world, '/mcp', { 'content-length': MIB }).answer).http).toBe(429);
  const cancelled = await post({
    jsonrpc: '2.0',
    method: 'notifications/cancelled',
    params: { requestId: 1 },
  });
  expect(cancelled.status).toBe(202);

  await free();
  expect(await (await connect(world)).names()).toEqual([]);
});

test('a source has a share of its own, which nothing unsigned can use', async () => {
  const world = await startAt({ config: tracker({ share: { requests: 2, mebibytes: 2, open_tasks: 3 } }) });
  const ticket = (id, more) => ({ id, version: 1, ...more });

  const unsigned = times(70, () => begin(world, '/v1/events/tracker', { 'content-length': MIB }));
  for (const request of unsigned) request.write(LONG);
  // They are more than strangers may hold between them, so the oldest are closed.
  expect(await Promise.race(unsigned.map(({ answer }) => answer))).toBe('closed');
  const forged = await Promise.all(times(20, (id) => world.send(ticket(id), { secret: btoa('another') })));
  expect(new Set(forged.map(({ http }) => http))).toEqual(new Set([401]));
  expect((await world.send(ticket('small'))).outcome).toBe('started');
  expect((await world.send(ticket('large', { text: LONG }))).outcome).toBe('started');
  for (const request of unsigned) request.destroy();

  const burst = await Promise.all(times(30, () => world.send(ticket('small'))));
  expect(new Set(burst.map(({ outcome, code }) => outcome ?? code))).toEqual(
    new Set(['duplicate', 'rate_limited']),
  );

  expect((await world.send(ticket('third'))).outcome).toBe('started');
  expect(await world.send(ticket('fourth'))).toMatchObject({
    ...LIMITED,
    detail: expect.stringContaining('share.open_tasks'),
  });
  expect((await world.send(ticket('third'))).outcome).toBe('duplicate');
  await world.finish((await world.runs('triage'))[0]);
  expect((await world.send(ticket('fourth'))).outcome).toBe('started');
});

test('the client waits as long as it is told, and then runs the call', async () => {
  const world = await withShare({ requests: 1 });
  const free = await occupy(world, 1);
  const answeredAt = [];
  const client = new Signoff({ url: world.url, key: keyOf('biller'), firstContactMs: 0 });
  const onAnswer = () => answeredAt.push(performance.now()) === 1 && free();
  subscribe('http.server.response.finish', onAnswer);
  const result = await client.run({ tool: 'invoices.list', args: {} }, () => 'listed');
  unsubscribe('http.server.response.finish', onAnswer);
  expect(result).toBe('listed');
  expect(answeredAt).toHaveLength(3);
  expect(answeredAt[1] - answeredAt[0]).toBeGreaterThan(1_000);
});

test('the hook waits for room, even with a large call, and says why if none comes', async () => {
  const world = await startWorld({
    on: [],
    config: {
      agents: { biller: { share: { requests: 1 }, allowed_tools: ['*'] } },
      tools: { 'shell.run': { schema: { type: 'object' } } },
      rules: [{ tools: ['*'], decision: 'allow' }],
    },
  });
  const hook = (wait) =>
    start(process.execPath, [...SIGNOFF, 'hook', 'claude-code', '--wait', wait], {
      env: { SIGNOFF_URL: world.url, SIGNOFF_KEY: keyOf('biller'), XDG_STATE_HOME: world.folder },
      input: JSON.stringify({
        session_id: 'sample',
        cwd: world.folder,
        hook_event_name: 'PreToolUse',
        tool_name: 'Bash',
        tool_input: { command: `echo ${LONG}` },
      }),
    });
  const free = await occupy(world, 1);
  const patient = hook('60');
  expect((await hook('3')).stdout).toMatch(
    /"deny".*No answer came within 3 s. biller has used its share of 1 requests/,
  );
  await free();
  expect((await patient).stdout).not.toContain('deny');
  expect(await world.sql('select state from calls')).toEqual([{ state: 'running' }]);
});

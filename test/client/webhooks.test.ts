import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { startWorld, until } from '../support/world.ts';
import { answer } from './support.ts';

const SECRET = `whsec_${Buffer.from('a sample secret, thirty-two long').toString('base64')}`;

/** The endpoint answers with each of `statuses` in turn, and then with 204. */
async function setUp({ statuses = [], secret = SECRET } = {}) {
  const got = [];
  const endpoint = createServer(async (request, response) => {
    got.push({ path: request.url, headers: request.headers, body: await text(request) });
    response.writeHead(statuses.shift() ?? 204, { location: '/elsewhere' }).end();
  });
  await new Promise((resolve) => endpoint.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void endpoint.close());
  const webhook = { url: `http://127.0.0.1:${endpoint.address().port}/notices`, secret: '${HOOK_SECRET}' };
  const world = await startWorld({
    config: { agents: { biller: { webhook } } },
    env: { HOOK_SECRET: secret },
  });
  const notices = () => got.map(({ body, headers }) => new Webhook(SECRET).verify(body, headers));
  return {
    world,
    got,
    notices,
    heard: (type) => until(() => notices().findLast((one) => one.type === type) ?? expect.fail(`No ${type}`)),
    type: (words) => world.chat.as('ana').type('billing', words),
  };
}

const failures = (world) => world.sql(`select failures from jobs where kind = 'webhook' and owner is null`);

test('a decision, a reply, a ready task and a control arrive signed, under the agent’s own ids', async () => {
  const { world, got, notices, heard, type } = await setUp();
  await world.biller.submit({ args: { ...REFUND, amount: 5 } });
  const { within, ref } = await world.biller.startTask({ task_id: 'chase-1' });
  await world.biller.submit({ call_id: 'refund-1', ...within });
  await answer(world, 'Approve');
  expect((await heard('call.allowed')).data).toEqual({
    agent: 'biller',
    call_id: 'refund-1',
    task_id: 'chase-1',
  });

  await type(`tell ${ref} Skip Acme`);
  expect((await heard('task.told')).data).toEqual({ agent: 'biller', task_id: 'chase-1' });

  await type('start biller Chase the rest');
  const [ready] = (await world.biller.get('/v1/tasks?state=ready')).tasks;
  expect((await heard('task.ready')).data.task_id).toBe(ready.task_id);
  await type(`pause ${ref}`);
  expect((await heard('hold.placed')).data).toEqual({
    agent: 'biller',
    task_id: 'chase-1',
    kind: 'pause',
    scope: 'task',
  });

  await type('pause helper');
  await world.settled();
  expect(notices()).toHaveLength(4);
  const [{ body, headers }] = got;
  expect(() => new Webhook(SECRET).verify(body.replace('allowed', 'denied'), headers)).toThrow('signature');
});

test('an error and a redirect are tried again under the same id, across a restart', async () => {
  const { world, got, notices, type } = await setUp({ statuses: [500, 307] });
  await type('pause biller');
  await expect.poll(() => failures(world)).toEqual([{ failures: 1 }]);
  await world.restart();
  await world.advance(3_000);
  await expect.poll(() => failures(world)).toEqual([{ failures: 2 }]);
  await world.advance(12_000);
  await expect.poll(() => notices()).toHaveLength(3);
  await world.settled();
  expect(new Set(got.map(({ path, headers, body }) => path + headers['webhook-id'] + body)).size).toBe(1);
});

test('a notice that has had its last attempt is sent again only when an operator asks', async () => {
  const { world, got, type } = await setUp({ statuses: [500, 500] });
  await type('pause biller');
  await expect.poll(() => failures(world)).toEqual([{ failures: 1 }]);
  await world.sql(`update jobs set failures = 10, run_at = 0 where kind = 'webhook'`);
  await expect.poll(() => world.logs.join()).toContain('failed for the last time');
  await world.settled();
  await world.advance(30 * 86_400_000);
  await world.settled();
  expect(got).toHaveLength(2);
  expect((await world.admin.get('/admin/jobs')).jobs).toMatchObject([
    { kind: 'webhook', agent: 'biller', failed: 1, errors: ['status_500'] },
  ]);

  await world.admin.post('/admin/jobs/retry');
  await world.settled();
  expect([got.length, await failures(world)]).toEqual([3, []]);
});

test('410 turns the endpoint off until a reload', async () => {
  const { world, notices, heard, type } = await setUp({ statuses: [410] });
  await type('pause biller');
  await world.settled();
  await type('resume biller');
  await world.settled();
  expect(notices()).toHaveLength(1);
  await world.reload({});
  await type('start biller Chase the rest');
  await heard('task.ready');
});

test('a revoked agent hears of that and of nothing else', async () => {
  const { world, notices, type } = await setUp();
  await world.biller.submit();
  await type('credential-revoke biller');
  await type('cancel biller');
  await world.settled();
  expect(notices()).toMatchObject([{ type: 'hold.placed', data: { kind: 'revoke', scope: 'agent' } }]);
});

test('a secret that cannot sign is a config error that does not quote it', async () => {
  const { message } = await setUp({ secret: 'not base64, and short' }).catch((error) => error);
  expect(message).toMatch(/signoff\.yaml:\d+.*HOOK_SECRET must be whsec_/);
  expect(message).not.toContain('and short');
});

import { expect, test } from 'vitest';
import { keyOf, REFUND } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';

const INVITE = { start: '2030-01-01T09:00:00Z', guests: ['a@example.com'], minutes: 30 };

const config = {
  agents: { biller: { allowed_tools: ['events.*', 'refunds.create'] } },
  tools: {
    'events.create': {
      show: 'all',
      schema: {
        type: 'object',
        properties: {
          start: { type: 'string', format: 'date-time' },
          guests: { type: 'array', maxItems: 2, items: { type: 'string', format: 'email' } },
          minutes: { type: 'integer' },
        },
      },
    },
  },
};

test('a call of the wrong shape, or off the list, is denied with the field’s path and gets no card', async () => {
  const world = await startWorld({ config });
  const cases = [
    [{ args: { ...INVITE, cc: 'x' } }, '/args/cc'],
    [{ args: { ...INVITE, minutes: '30' } }, '/args/minutes'],
    [{ args: { ...INVITE, start: 'tomorrow' } }, '/args/start'],
    [{ args: { ...INVITE, guests: ['nobody'] } }, '/args/guests/0'],
    [{ args: { ...INVITE, guests: Array(3).fill('a@example.com') } }, '/args/guests'],
    [{ tool: 'invoices.list', args: {} }, '/tool'],
    [{ tool: 'events.without_schema', args: {} }, '/tool'],
  ];
  for (const [fields, path] of cases) {
    const call = await world.biller.submit({ tool: 'events.create', claim_id: 'attempt-1', ...fields });
    expect(call).toMatchObject({
      http: 201,
      state: 'denied',
      decision: { decision: 'deny' },
      errors: [{ path }],
    });
    expect(await world.biller.claim(call)).toMatchObject({ http: 409, code: 'denied' });
  }
  await world.settled();
  expect(world.chat.cards('billing')).toEqual([]);

  const good = await world.biller.submit({ tool: 'events.create', args: INVITE });
  expect(good.state).toBe('pending');
  const { http: _, ...schema } = await world.biller.get(`/v1/calls/${good.call.call_id}/schema`);
  expect(schema).toEqual(config.tools['events.create'].schema);
});

test('JSON that is malformed, inexact, oversized or too deep gets a problem document, and nothing is stored', async () => {
  const world = await startWorld({ on: [] });
  const withArgs = (args) => `{"call_id":"c","tool":"notes.write","args":${args}}`;
  const cases = [
    ['{"call_id":', 400, 'invalid_json'],
    [Buffer.from([0x7b, 0xff, 0x7d]), 400, 'invalid_json'],
    [withArgs('{"a":1,"a":2}'), 400, 'invalid_json', 'twice'],
    [withArgs('{"a":1,"\\u0061":2}'), 400, 'invalid_json', 'twice'],
    [withArgs('{"a":9007199254740993}'), 400, 'invalid_json', '2^53'],
    [withArgs('{"a":1e999}'), 400, 'invalid_json'],
    [withArgs('{"a":"\\ud800"}'), 400, 'invalid_json', 'surrogate'],
    [withArgs('{"\\u0000":1}'), 400, 'invalid_json', 'NUL'],
    [withArgs(`{"a":${'['.repeat(63)}${']'.repeat(63)}}`), 400, 'too_deep'],
    ['['.repeat(1_000_000), 400, 'too_deep'],
    [withArgs(`{"a":"${'x'.repeat(1024 * 1024)}"}`), 413, 'too_large'],
    [withArgs('[]'), 400, 'invalid_request', 'args'],
    ['{"call_id":7,"tool":"notes.write","args":{}}', 400, 'invalid_request', 'call_id'],
    ['{"call_id":"c","tool":"notes.write","args":{},"decision":"allow"}', 400, 'invalid_request', 'decision'],
    ['', 400, 'invalid_request', 'call_id'],
    [withArgs(`{"a":"key=${keyOf('helper')}"}`), 400, 'contains_secret'],
    ['{"call_id":"c","dot_id":"helper","tool":"notes.write","args":{}}', 403, 'forbidden'],
  ];
  for (const [body, status, code, cause = ''] of cases) {
    const problem = await world.biller.post('/v1/calls', body);
    expect(problem).toMatchObject({ http: status, status, code, detail: expect.stringContaining(cause) });
  }
  expect(await world.sql('select ref from calls')).toEqual([]);
  for (const path of [
    '/v1/calls/%00',
    '/v1/calls/%E0',
    '/v1/calls/c?wait=61',
    '/v1/calls/c?wait=soon',
    '/v1/tasks/%00',
  ]) {
    expect(await world.biller.get(path)).toMatchObject({ http: 400, status: 400 });
  }

  const deepest = await world.biller.post('/v1/calls', withArgs(`{"a":${'['.repeat(62)}${']'.repeat(62)}}`));
  expect(deepest.http).toBe(201);
});

test('a call comes back exactly as it was sent, whatever its id and keys', async () => {
  const { biller } = await startWorld({ on: [] });
  const args = '{"z":"123","__proto__":{"admin":true},"toJSON":1,"a":"\\\\u0000 \' \\" $1","é":0.1}';
  const callId = 'a/b?c#d %é😀';
  const body = `\uFEFF{"call_id":${JSON.stringify(callId)},"tool":"notes.write","args":${args}}`;
  expect((await biller.post('/v1/calls', body)).http).toBe(201);
  expect(JSON.stringify((await biller.read(callId)).call.args)).toBe(args);
});

test('an agent needs its key, and sees only its own calls', async () => {
  const world = await startWorld({ on: [] });
  const call = await world.biller.submit({ call_id: 'shared-id' });
  const helper = world.agent('helper');
  expect(await world.withKey('wrong').read(call)).toMatchObject({ http: 401, code: 'unauthorized' });
  expect(await world.admin.read(call)).toMatchObject({ http: 401 });
  expect(await world.biller.post('/admin/commands', { command: 'pause', target: 'all' })).toMatchObject({
    http: 401,
  });
  for (const answer of [helper.read(call), helper.claim(call), helper.withdraw(call)]) {
    expect(await answer).toMatchObject({ http: 404, code: 'not_found' });
  }
  expect(await helper.submit({ call_id: 'shared-id', tool: 'invoices.list', args: {} })).toMatchObject({
    http: 201,
  });

  const anonymous = await fetch(`${world.url}/v1/calls/shared-id`);
  expect(anonymous.headers.get('content-type')).toContain('application/problem+json');
  expect(anonymous.headers.get('www-authenticate')).toBe('Bearer');

  await world.reload({ agents: { biller: { key: 'another-sample-key-0123456789' } } });
  expect(await world.biller.submit({ args: { ...REFUND, amount: 1 } })).toMatchObject({ http: 401 });
});

test('the 1,001st pending call of an agent gets 429, and rule-allowed calls go on', async () => {
  const { biller } = await startWorld({ on: [] });
  const answers = [];
  for (let round = 0; round < 17; round++)
    answers.push(...(await Promise.all(Array.from({ length: 60 }, () => biller.submit()))));
  expect(answers.filter(({ http }) => http === 201)).toHaveLength(1_000);
  expect(answers.filter(({ code, http }) => code === 'too_many_pending' && http === 429)).toHaveLength(20);
  expect((await biller.submit({ tool: 'invoices.list', args: {} })).state).toBe('allowed');
  await biller.withdraw(answers[0]);
  expect((await biller.submit()).http).toBe(201);
});

test('/openapi.json describes the routes, and the health routes need no key', async () => {
  const { url } = await startWorld({ on: [] });
  const { openapi, paths } = await (await fetch(`${url}/openapi.json`)).json();
  expect(openapi).toBe('3.1.0');
  expect(paths['/v1/calls'].post.requestBody.content['application/json'].schema.required).toEqual([
    'call_id',
    'tool',
    'args',
  ]);
  expect(Object.keys(paths['/v1/calls/{call_id}'])).toEqual(['get', 'delete']);
  expect(paths['/v1/calls/{call_id}/claim'].post.responses.default.content).toHaveProperty([
    'application/problem+json',
  ]);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  expect(await (await fetch(`${url}/readyz`)).json()).toEqual({ ok: true, database: true });
});

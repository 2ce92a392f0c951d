import fc from 'fast-check';
import { Client } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { PROBLEMS } from '../../src/wire/problems.ts';
import { ADMIN_KEY, AUDIT_KEY, keyOf, REFUND } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';
import { SECRET, tracker } from '../triggers/support.ts';
import { awkwardText } from './awkward.ts';

const KEYS = { agent: [keyOf('biller')], admin: [ADMIN_KEY], audit: [AUDIT_KEY, ADMIN_KEY] };

const mostly = (usual, odd, weight = 8) => fc.oneof({ arbitrary: usual, weight }, odd);
const junk = fc.oneof(
  awkwardText,
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(2 ** 31, 2 ** 53, -1, 1e308, 0.5),
);
const refund = fc.record(
  {
    invoice: mostly(fc.constant('INV-1'), junk),
    amount: mostly(fc.constantFrom(0, 20, 50, 50.000001, 51, -1, '20', [20], null), junk),
    extra: junk,
  },
  { requiredKeys: ['invoice', 'amount'] },
);

/** Values that mostly fit the schema and name real things, so that they get past validation. */
function valueFor(schema, real, name) {
  const fitting = () => {
    if (real[name]) return real[name];
    if (schema.enum) return fc.constantFrom(...schema.enum);
    if (schema.anyOf) return fc.oneof(...schema.anyOf.map((one) => valueFor(one, real)));
    if (schema.items) return fc.array(valueFor(schema.items, real), { maxLength: 3 });
    if (schema.type === 'string') return mostly(fc.stringMatching(/^[a-z]{1,6}$/), awkwardText, 1);
    if (schema.type === 'integer') return fc.integer({ min: 0, max: 3 });
    if (!schema.properties) return junk;
    const fields = Object.entries(schema.properties).map(([key, inner]) => {
      const value = valueFor(inner, real, key);
      return [key, schema.required?.includes(key) ? value : mostly(fc.constant(undefined), value, 2)];
    });
    return fc.record(Object.fromEntries(fields));
  };
  return mostly(fitting(), junk, 20);
}

/** Mostly the JSON as it is; otherwise cut short, doubled, nested too deep or not text at all. */
const bytesOf = (value) =>
  value.map(JSON.stringify).chain((json) =>
    mostly(
      fc.constant(json),
      fc.oneof(
        fc.nat(json.length).map((length) => json.slice(0, length)),
        fc.constantFrom(`\uFEFF${json}`, json + json, json.replace('{', '{"a":1,"a":2,'), '['.repeat(5_000)),
        fc.uint8Array().map(Buffer.from),
      ),
    ),
  );

function requestsFor(template, { parameters = [], requestBody, security = [] }, real) {
  const keys = security.flatMap((scheme) => KEYS[Object.keys(scheme)[0]]);
  const escaped = (value) =>
    encodeURIComponent(String(JSON.stringify(value)).replace(/^"|"$/g, '').toWellFormed());
  const inUrl = ({ schema, name }) =>
    mostly(
      valueFor(schema, real, name).map((value) =>
        typeof value === 'string' ? encodeURIComponent(value.toWellFormed()) : escaped(value),
      ),
      fc.constantFrom('%', '%ff', '%ED%A0%80', '%2F', 'a&a=b'),
    );
  const [inPath] = parameters.filter((one) => one.in === 'path');
  const queries = parameters
    .filter((one) => one.in === 'query')
    .map((one) =>
      fc.oneof(
        fc.constant([]),
        // Any other number would be a real wait.
        (one.name === 'wait' ? fc.constantFrom(0, 0.001, -1, 61, 'NaN', '', '1e999') : inUrl(one)).map(
          (value) => `${one.name}=${value}`,
        ),
      ),
    );
  const schema = requestBody?.content['application/json'].schema;
  return fc.record({
    keys: fc.constant(keys),
    key: mostly(
      fc.constant(keys[0]),
      fc.constantFrom(undefined, '', 'null', `${keys[0]}x`, ...Object.values(KEYS).flat()),
    ),
    type: mostly(
      fc.constant('application/json'),
      fc.constantFrom(undefined, 'text/plain', ';', 'a/b; charset=x'),
    ),
    path: fc
      .tuple(inPath ? inUrl(inPath) : fc.constant(''), ...queries)
      .map(([id, ...query]) => `${template.replace(/\{\w+\}/, id)}?${query.flat().join('&')}`),
    body: bytesOf(schema ? valueFor(schema, real) : junk),
  });
}

/** The sample policy, said again. */
function mayBeAllowed({ tool, args }) {
  const { invoice, amount, memo = '', ...others } = args;
  const fits = [invoice, memo].every((text) => typeof text === 'string') && Object.keys(others).length === 0;
  const small = typeof amount === 'number' && amount >= 0 && amount <= 50;
  return tool === 'invoices.list' || (tool === 'refunds.create' && fits && small);
}

/** A fresh task and calls, since the route before may have ended the last ones. */
async function realThings(biller) {
  const { within } = await biller.startTask();
  const ready = await biller.post('/v1/tasks', { task_id: `${within.task_id}-ready`, outcome: 'Wait' });
  // The same write twice would ask.
  const small = () => ({ args: { ...REFUND, amount: 20, memo: crypto.randomUUID() } });
  const calls = await Promise.all(
    [{}, small(), { ...small(), claim_id: 'mine' }, { tool: 'other' }].map(biller.submit),
  );
  const session = { id: within.task_id, host: 'Codex', folder: '/work/shop' };
  await biller.submit({ tool: 'invoices.list', args: {}, session });
  const ids = fc.constantFrom(...calls.map(({ call }) => call.call_id));
  return {
    call: ids,
    call_id: fc.oneof(ids, fc.uuid()),
    claim_id: fc.constantFrom('mine', 'other'),
    task_id: mostly(fc.constant(within.task_id), fc.oneof(fc.constant(ready.task_id), fc.uuid()), 2),
    lease: fc.constant(within.lease),
    session_id: fc.constant(session.id),
    folder: fc.constant(session.folder),
    tool: mostly(
      fc.constant('refunds.create'),
      fc.constantFrom('invoices.list', 'invoices.delete', 'signoff.schedule'),
      2,
    ),
    args: refund,
    ...{ dot_id: fc.constant('biller'), agent: fc.constant('biller'), owner: fc.constant('ana') },
    ...{ channel: fc.constantFrom('billing', null), source: fc.constant('tracker') },
  };
}

test('no request to any route gets a 5xx, a refusal that is no problem document, or a wrong allow', async () => {
  const { biller, url } = await startWorld({ config: tracker(), env: { TRACKER_SECRET: SECRET } });
  const client = new Client(url);
  onTestFinished(() => client.destroy());
  const { paths } = await biller.get('/openapi.json');
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [method.toUpperCase(), path, operation]),
  );
  const neverTaken = new Set(routes.map(([method, path]) => `${method} ${path}`));
  const decisions = new Set();

  for (const [method, template, operation] of routes) {
    const requests = requestsFor(template, operation, await realThings(biller));
    const property = fc.asyncProperty(requests, async ({ keys, key, type, path, body }) => {
      const { statusCode: status, ...answer } = await client.request({
        method,
        path,
        headers: { authorization: key === undefined ? undefined : `Bearer ${key}`, 'content-type': type },
        body: method === 'POST' ? body : undefined,
      });
      const text = await answer.body.text();
      expect(status, text).toBeLessThan(500);
      if (status >= 300) {
        expect(answer.headers['content-type']).toContain('application/problem+json');
        const problem = JSON.parse(text);
        expect(problem).toMatchObject({ status, detail: expect.stringMatching(/\S/) });
        expect(PROBLEMS[problem.code]).toBe(status);
        return;
      }
      neverTaken.delete(`${method} ${template}`);
      if (keys.length > 0) expect(keys).toContain(key);
      const { call, decision, state } = template.startsWith('/v1/calls') ? JSON.parse(text) : {};
      if (!call) return;
      decisions.add(decision.decision);
      if (decision.decision === 'allow' || state === 'running') expect(call).toSatisfy(mayBeAllowed);
    });
    const numRuns = operation.requestBody ? 250 : 60;
    await fc.assert(property, {
      seed: 11,
      numRuns: template === '/v1/calls' ? 1_000 : numRuns,
      endOnFailure: true,
    });
  }
  // The rest were reached, and not only their validation. These need a signature, or a schedule that was asked for, a real person's name or a personal key.
  expect([...neverTaken].sort()).toEqual([
    'DELETE /v1/key',
    'DELETE /v1/schedules/{name}',
    'POST /admin/live-check',
    'POST /v1/events/{source}',
    'POST /v1/logins/key',
  ]);
  expect([...decisions].sort()).toEqual(['allow', 'ask', 'deny']);
});

import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { merged } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';

export const TOKEN = 'sample-payments-token-4f9a2c71';
export const SMALL = { invoice: 'INV-1001', amount: 20 };

/**
 * A payment provider on loopback that counts effects, and knows nothing of idempotency keys.
 * `on['METHOD /path']` replaces a route. A handler returns `[status, body, headers]`, or nothing to stay silent.
 */
export async function startProvider(port = 0) {
  const provider = {
    requests: [],
    effects: [],
    tokens: new Set([TOKEN]),
    sentTo: (route) => provider.requests.filter((request) => request.route === route),
    refund({ json, headers }) {
      const refund = { ...json, id: `re_${provider.effects.length + 1}`, key: headers['idempotency-key'] };
      provider.effects.push(refund);
      return [201, refund];
    },
    on: {
      'POST /refunds': (request) => provider.refund(request),
      'GET /refunds': ({ query }) => {
        const refund = provider.effects.find(
          ({ key, id }) => key === query.get('key') || id === query.get('id'),
        );
        return refund ? [200, refund] : [404, {}];
      },
    },
  };
  const server = http.createServer(async (incoming, response) => {
    const { method, url, headers, socket } = incoming;
    const { pathname, searchParams: query } = new URL(url, 'http://127.0.0.1');
    const body = await text(incoming);
    const json = headers['content-type'] === 'application/json' && body ? JSON.parse(body) : undefined;
    const request = { route: `${method} ${pathname}`, url, query, headers, body, json, socket };
    provider.requests.push(request);
    const known = provider.tokens.has(headers['x-api-key'] ?? headers.authorization?.slice('Bearer '.length));
    const handler = provider.on[request.route] ?? (() => [200, {}]);
    const answer = known || pathname.startsWith('/oauth') ? await handler(request) : [401, {}];
    if (!answer) return;
    const [status, content, more] = answer;
    response.writeHead(status, { 'content-type': 'application/json', ...more });
    response.end(typeof content === 'string' ? content : JSON.stringify(content));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return Object.assign(provider, { url: `http://127.0.0.1:${server.address().port}`, close });
}

/** Gives the provider a token endpoint that rotates refresh tokens, and refuses one that is used twice. */
export function issueTokens(provider, issued = 0) {
  provider.on['POST /oauth/token'] = ({ body }) => {
    const given = new URLSearchParams(body).get('refresh_token');
    if (given && given !== `sample-refresh-token-${issued}`)
      return [400, { error: 'invalid_grant', error_description: given }];
    const access_token = `sample-access-token-${++issued}`;
    provider.tokens.add(access_token);
    const refresh_token = `sample-refresh-token-${issued}`;
    return [200, { access_token, refresh_token, token_type: 'Bearer', expires_in: 600, id_token: 'a.b.c' }];
  };
}

export const verifyAt = (url) => ({
  url: `${url}/refunds?key={idempotency_key}`,
  expect: 'body.invoice == args.invoice && body.amount == args.amount',
});

/** The sample world, in which Signoff makes refunds. `tool` and `config` are functions of the provider's URL. */
export async function startPayments({ tool = () => ({}), config = () => ({}), env, ...options } = {}) {
  const provider = await startProvider();
  const { url } = provider;
  const refunds = merged({ credential: 'payments', http: { url: `${url}/refunds` } }, tool(url));
  const base = {
    credentials: { payments: { owner: 'ben', env: 'PAYMENTS_TOKEN' } },
    tools: { 'refunds.create': refunds },
  };
  const world = await startWorld({
    ...options,
    env: { PAYMENTS_TOKEN: TOKEN, ...env },
    config: JSON.parse(JSON.stringify(merged(base, config(url)))),
  });
  /** Submits a refund that a rule allows, and waits for its end. */
  async function run(fields, agent = world.biller) {
    const call = await agent.submit({ args: SMALL, ...fields });
    return call.http === 201 ? agent.read(call, 30) : call;
  }
  return Object.assign(world, { provider, run });
}

/** Every row of every table, as text. */
export async function everyRow(world) {
  const tables = await world.sql("select tablename from pg_tables where schemaname = 'public'");
  const rows = [];
  for (const { tablename } of tables) rows.push(await world.sql(`select t::text from "${tablename}" t`));
  return JSON.stringify(rows);
}

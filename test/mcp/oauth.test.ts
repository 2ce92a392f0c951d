import { hash, randomBytes } from 'node:crypto';
import http from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { auth } from '@modelcontextprotocol/sdk/client/auth.js';
import { expect, onTestFinished, test } from 'vitest';
import { times } from '../approvers/support.ts';
import { CHROMIUM, launch } from '../playground/browser.ts';
import { keyOf } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';
import { listen, logged, sample, textOf } from './support.ts';

const REDIRECT = 'https://assistant.example/callback?from=signoff';
const CODE = /login ([\w-]{11})/;

const agentFor = (users) => ({ users, owner: 'ana', approvers: ['requester'], allowed_tools: ['sample.*'] });
const CONFIG = { agents: { assistant: agentFor(['ben', 'cy']), analyst: agentFor(['ben']) } };

/** What an SDK's OAuth client keeps. It would send a browser to `address`. */
function providerFor(redirectUrl, metadata = {}) {
  const kept = {};
  const keeping = (name) => (value) => void Object.assign(kept, { [name]: value });
  return {
    kept,
    redirectUrl,
    clientMetadata: { client_name: 'Sample <b>Assistant</b>', redirect_uris: [redirectUrl], ...metadata },
    state: () => 'sample state',
    ...{ clientInformation: () => kept.client, saveClientInformation: keeping('client') },
    ...{ tokens: () => kept.tokens, saveTokens: keeping('tokens') },
    ...{ codeVerifier: () => kept.verifier, saveCodeVerifier: keeping('verifier') },
    ...{ discoveryState: () => kept.discovery, saveDiscoveryState: keeping('discovery') },
    redirectToAuthorization: keeping('address'),
  };
}

/** A browser with no scripts: it keeps the cookie, and follows no redirect. */
async function open(address) {
  const first = await fetch(address, { redirect: 'manual' });
  const [cookie = ''] = first.headers.get('set-cookie')?.split(';') ?? [];
  const html = await first.text();
  const reload = () => fetch(address, { redirect: 'manual', headers: { cookie } });
  const returned = async () => new URL((await reload()).headers.get('location')).searchParams;
  return { status: first.status, headers: first.headers, html, code: CODE.exec(html)?.[1], reload, returned };
}

async function answer(world, name, code, button = 'Connect') {
  const person = world.chat.as(name);
  const asked = await person.type(`@${name}`, `login ${code}`);
  if (asked.buttons.includes(button)) await person.press(asked, button);
  return asked.text;
}

/** The protocol by hand, for what an SDK would never send. */
async function appOf(world, metadata = {}) {
  async function post(path, body) {
    const response = await fetch(`${world.url}/oauth/${path}`, { method: 'POST', body });
    return { ...(await response.json()), http: response.status };
  }
  const registered = await post('register', JSON.stringify({ redirect_uris: [REDIRECT], ...metadata }));
  const code_verifier = randomBytes(32).toString('base64url');
  const own = { client_id: registered.client_id, redirect_uri: REDIRECT, resource: `${world.url}/mcp` };
  const pkce = { code_challenge: hash('sha256', code_verifier, 'base64url'), code_challenge_method: 'S256' };
  return {
    registered,
    authorize: (more) =>
      open(
        `${world.url}/oauth/authorize?${new URLSearchParams({ ...own, ...pkce, response_type: 'code', ...more })}`,
      ),
    token: (code, more) =>
      post(
        'token',
        new URLSearchParams({ ...own, grant_type: 'authorization_code', code, code_verifier, ...more }),
      ),
    revoke: (token) => post('revoke', new URLSearchParams({ token })),
  };
}

const callWith = (address, token) =>
  fetch(address, {
    method: 'POST',
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'none' } }),
  });

/** A load balancer that gives each request to the next replica. */
function inTurns(replicas) {
  let turn = 0;
  return listen((request, response) => {
    const { method, headers, url } = request;
    const onward = http.request(
      `${replicas[turn++ % replicas.length].url}${url}`,
      { method, headers },
      (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
    response.on('close', () => onward.destroy());
  });
}

test.skipIf(!CHROMIUM)(
  'the SDK’s client and a browser connect across replicas, and the token is a personal key',
  async () => {
    const config = { ...CONFIG, mcp_servers: { sample: sample() }, tools: { 'sample.*': { show: 'all' } } };
    const [world, browser] = await Promise.all([startWorld({ config }), launch()]);
    onTestFinished(() => browser.close());
    if (world.database.kind === 'postgres') await world.addReplica();
    await logged(world, 'sample', 'is connected', world.replicas.length);
    const address = new URL(`${(await inTurns(world.replicas)).url}/mcp`);
    const app = await listen((_, response) => response.end('Back at the app'));
    const authProvider = providerFor(`${app.url}/callback`);
    const newClient = () => new Client({ name: 'sample-client', version: '1' });
    const transport = new StreamableHTTPClientTransport(address, { authProvider });
    await expect(newClient().connect(transport)).rejects.toThrow(/Unauthorized/i);

    const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
    const troubles = [];
    page.on('console', (message) => message.type() === 'error' && troubles.push(message.text()));
    await page.goto(authProvider.kept.address.href);
    const shown = await page.locator('main').innerText();
    expect(shown).toMatch(/Sample <b>Assistant<\/b>.*\/callback\s+That is a program on this computer/s);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(troubles).toEqual([]);
    // A phone may reload the page while its owner is in chat.
    await page.reload();
    expect(await page.locator('main').innerText()).toBe(shown);
    const asked = await answer(world, 'cy', CODE.exec(shown)[1]);
    for (const told of ['assistant acts for you', 'Sample <b>Assistant</b>', `${app.url}/callback`])
      expect(asked).toContain(told);
    await page.getByText('Back at the app').waitFor();
    await transport.finishAuth(new URL(page.url()).searchParams);

    const client = newClient();
    await client.connect(new StreamableHTTPClientTransport(address, { authProvider }));
    onTestFinished(() => client.close());
    const called = client.callTool({ name: 'sample.simple_text', arguments: { text: 'from afar' } });
    await world.chat.as('cy').click(await world.chat.card('@cy', 'from afar'), 'Approve');
    expect(textOf(await called)).toContain('simple text');

    const { access_token } = authProvider.kept.tokens;
    const keys = await world.chat.as('cy').type('@cy', 'keys');
    expect(keys.text).toContain('Sample <b>Assistant</b>');
    await world.chat.as('cy').press(keys, 'Revoke');
    for (const replica of world.replicas) {
      const { status, headers } = await callWith(`${replica.url}/mcp`, access_token);
      expect([status, headers.get('www-authenticate')]).toEqual([
        401,
        expect.stringContaining('invalid_token'),
      ]);
    }
    expect(world.logs.join('')).not.toContain(access_token);
  },
);

test('in Teams, the version 1 SDK connects with a client secret to the agent that its address names', async () => {
  const world = await startWorld({ on: 'teams', config: CONFIG });
  const provider = providerFor(REDIRECT, { token_endpoint_auth_method: 'client_secret_basic' });
  const serverUrl = `${world.url}/mcp/analyst`;
  expect(await auth(provider, { serverUrl })).toBe('REDIRECT');
  const page = await open(provider.kept.address);
  expect(await answer(world, 'cy', page.code)).toContain('not among the users of analyst');
  expect(await answer(world, 'ben', page.code)).toMatch(
    /analyst acts for you.*assistant\.example\/callback/s,
  );
  const returned = await page.returned();
  expect(Object.fromEntries(returned)).toMatchObject({
    from: 'signoff',
    state: 'sample state',
    iss: world.url,
  });
  expect(await auth(provider, { serverUrl, authorizationCode: returned.get('code') })).toBe('AUTHORIZED');

  const statusAt = async (path) =>
    (await callWith(`${world.url}${path}`, provider.kept.tokens.access_token)).status;
  expect([await statusAt('/mcp/analyst'), await statusAt('/mcp/assistant')]).toEqual([200, 401]);
  await world.reload({ agents: { analyst: { users: ['cy'] } } });
  expect(await statusAt('/mcp/analyst')).toBe(401);
});

test('a code gives one token, after a person has confirmed it, to the app that asked', async () => {
  const world = await startWorld({ config: CONFIG });
  const [app, other] = [
    await appOf(world, { token_endpoint_auth_method: 'client_secret_post' }),
    await appOf(world),
  ];
  const { client_secret } = app.registered;
  const page = await app.authorize();
  const [early] = /(?<==)[^.]+/.exec(page.headers.get('set-cookie'));
  expect((await app.token(early, { client_secret })).error).toBe('invalid_grant');
  expect(await answer(world, 'ben', page.code)).toContain('/mcp/assistant or /mcp/analyst');
  expect(await answer(world, 'gus', page.code)).toContain('Only a full member');
  await answer(world, 'cy', page.code);
  // Another browser with the same link gets a login of its own.
  expect(await app.authorize()).toMatchObject({ status: 200, code: expect.not.stringContaining(page.code) });
  const code = (await page.returned()).get('code');

  for (const [error, change] of [
    ['invalid_client', { client_secret: '' }],
    ['invalid_client', { client_secret: 'wrong' }],
    ['invalid_grant', { client_id: other.registered.client_id }],
    ['invalid_grant', { code_verifier: 'w'.repeat(43) }],
    ['invalid_grant', { code_verifier: '' }],
    ['invalid_request', { redirect_uri: 'https://assistant.example/other' }],
    ['invalid_target', { resource: 'https://elsewhere.example/mcp' }],
    ['invalid_target', { resource: `${world.url}/mcp/analyst` }],
    ['unauthorized_client', { grant_type: 'client_credentials' }],
  ])
    expect([change, await app.token(code, { client_secret, ...change })]).toMatchObject([
      change,
      { error, http: 400 },
    ]);
  expect((await world.withKey('none').post('/v1/logins/key', { secret: code })).http).toBe(409);

  // A client may name the server by its origin alone.
  const answers = await Promise.all(
    [1, 2].map(() => app.token(code, { client_secret, resource: world.url })),
  );
  expect(answers.map(({ error, token_type }) => error ?? token_type).sort()).toEqual([
    'Bearer',
    'invalid_grant',
  ]);
  const { access_token } = answers.find(({ http }) => http === 200);
  expect((await callWith(`${world.url}/mcp`, access_token)).status).toBe(200);
  for (const token of [access_token, access_token, keyOf('biller')])
    expect(await app.revoke(token)).toEqual({ http: 200 });
  expect((await callWith(`${world.url}/mcp`, access_token)).status).toBe(401);
  expect((await callWith(`${world.url}/mcp`, keyOf('biller'))).status).toBe(200);

  const [cancelled, late] = [await other.authorize({ state: 'a' }), await other.authorize({ state: 'b' })];
  await answer(world, 'cy', cancelled.code, 'Cancel');
  expect(Object.fromEntries(await cancelled.returned())).toEqual({
    from: 'signoff',
    error: 'access_denied',
    state: 'a',
    iss: world.url,
  });
  await answer(world, 'cy', late.code);
  const unused = (await late.returned()).get('code');
  await world.advance(11 * 60_000);
  expect((await other.token(unused)).error).toBe('invalid_grant');
});

test('the routes that need no key refuse bad requests, redirect nobody, reveal no agent and are limited', async () => {
  const world = await startWorld();
  const metadataAt = (path) => fetch(`${world.url}/.well-known/oauth-protected-resource${path}`);
  const challenge = async () => (await callWith(`${world.url}/mcp`)).headers.get('www-authenticate');
  expect([(await metadataAt('/mcp')).status, await challenge()]).toEqual([404, 'Bearer']);
  await world.reload(CONFIG);
  expect(await challenge()).toBe(
    `Bearer resource_metadata="${world.url}/.well-known/oauth-protected-resource/mcp"`,
  );

  const local = 'http://127.0.0.1:8123/callback';
  const app = await appOf(world, { redirect_uris: [REDIRECT, 'sample-app://callback', local] });
  expect(app.registered).toMatchObject({ http: 201, redirect_uris: [REDIRECT, local] });
  const unsafe = [
    'http://assistant.example/',
    'https://a.example@b.example/',
    'https://а.example/',
    `${REDIRECT}#x`,
    'javascript:1',
  ];
  expect((await appOf(world, { redirect_uris: unsafe })).registered.error).toBe('invalid_redirect_uri');
  expect((await appOf(world, { redirect_uris: 'none' })).registered.error).toBe('invalid_client_metadata');

  expect((await app.authorize({ redirect_uri: 'http://127.0.0.1:9000/callback' })).status).toBe(200);
  for (const change of [
    { client_id: `x${app.registered.client_id}` },
    { redirect_uri: `${REDIRECT}&more` },
    { redirect_uri: 'http://127.0.0.1:9000/other' },
    { redirect_uri: '' },
    { code_challenge: '' },
    { code_challenge_method: 'plain' },
    { code_challenge_method: '' },
    { response_type: 'token' },
    { resource: 'https://elsewhere.example/mcp' },
  ]) {
    const { status, html } = await app.authorize(change);
    expect([change, status, html.includes('This app cannot connect')]).toEqual([change, 400, true]);
  }

  const seen = new Set();
  for (const agent of ['assistant', 'biller', 'nobody']) {
    const page = await app.authorize({ resource: `${world.url}/mcp/${agent}` });
    const metadata = await (await metadataAt(`/mcp/${agent}`)).text();
    seen.add(
      `${page.html}${metadata}`
        .replaceAll(page.code, '')
        .replace(/request=\w+/, '')
        .replace(RegExp(`[>/]${agent}[<"]`, 'g'), ''),
    );
    if (agent === 'biller')
      expect(await answer(world, 'ana', page.code)).toContain('no agent that takes personal keys');
  }
  expect(seen.size).toBe(1);

  const errors = new Set();
  for (let round = 0; round < 30; round++)
    await times(20, async () => errors.add((await (await metadataAt('')).json()).error));
  expect([...errors]).toEqual([undefined, 'temporarily_unavailable']);
});

import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diagnoseMcpLogins } from '../../src/cli/diagnosis.ts';
import { loadConfig } from '../../src/config/load.ts';
import { issueTokens, startProvider } from '../runner/provider.ts';
import { sampleServer } from './sample-server.mjs';
import { allow, connect, listen, logged, startGateway, statesOf, textOf } from './support.ts';

/** A server that takes only the provider's tokens. `before` may change the provider before Signoff starts. */
async function startRemote({ before, server, down } = {}) {
  const provider = await startProvider();
  issueTokens(provider);
  before?.(provider);
  const serve = toNodeHandler(createMcpHandler(sampleServer));
  const served = [];
  const remote = await listen((request, response) => {
    const { headers } = request;
    if (!provider.tokens.has(headers['x-api-key'] ?? headers.authorization?.slice('Bearer '.length)))
      return response.writeHead(401).end();
    served.push(headers);
    return serve(request, response);
  });
  const url = `${remote.url}/mcp`;
  const oauth = {
    token_url: `${provider.url}/oauth/token`,
    client_id: 'signoff',
    refresh_token: '${REFRESH}',
  };
  const world = await startGateway(
    { remote: { url, credential: 'login', ...server } },
    {
      down,
      env: { REFRESH: 'sample-refresh-token-0', REGION: 'eu-west-1' },
      config: { credentials: { login: { owner: 'ben', oauth } }, rules: allow('remote.pid', 'remote.pdi') },
    },
  );
  const resources = () =>
    provider.sentTo('POST /oauth/token').map(({ body }) => new URLSearchParams(body).get('resource'));
  const runs = () => served.filter((headers) => headers['mcp-method'] === 'tools/call');
  return Object.assign(world, { provider, remoteUrl: url, resources, runs });
}

const wrapTokens = (provider, change) => {
  const issue = provider.on['POST /oauth/token'];
  provider.on['POST /oauth/token'] = (request) => change(request, () => issue(request));
};

test('a 401 gets one fresh token, made out to the server, and each call runs once', async () => {
  const world = await startRemote();
  const { provider, resources, runs } = world;
  const client = await connect(world, { wait: 0 });
  provider.tokens.clear();
  for (const answer of await Promise.all([1, 2, 3].map((n) => client.call('remote_pid', { n }))))
    expect(textOf(answer)).toBe(String(process.pid));
  expect(runs()).toHaveLength(3);
  expect(resources()).toEqual([world.remoteUrl, world.remoteUrl]);

  await client.call('remote_simple_text');
  await world.chat.as('ben').click(await world.chat.card('billing', 'remote.simple_text'), 'Approve');
  provider.tokens.clear();
  expect(textOf(await client.call('remote_simple_text'))).toContain('simple text response');

  provider.tokens.clear();
  provider.tokens.add = () => {};
  expect(textOf(await client.call('remote_pid'))).toContain('HTTP 401');
  expect(resources()).toHaveLength(4);
  await world.chat.card('@ben', 'The login of login has expired');
});

test('a pause that comes while the token is refreshed stops the call', async () => {
  const world = await startRemote();
  world.provider.tokens.clear();
  wrapTokens(world.provider, (_, issue) => world.chat.as('ana').type('billing', '/pause biller').then(issue));
  expect(textOf(await (await connect(world)).call('remote_pid'))).toMatch(/ana paused biller.*did not run/);
  expect(world.runs()).toEqual([]);
  expect(await statesOf(world)).toEqual(['failed']);
});

test('a server that refuses every token costs one refresh, however often it is tried', async () => {
  const before = (provider) => Object.assign(provider.tokens, { add() {} });
  const world = await startRemote({ before, down: ['remote'] });
  await logged(world, 'remote', 'HTTP 401');
  world.provider.tokens = new Set(['sample-access-token-2']);
  await logged(world, 'remote', 'is connected');
  expect(world.resources()).toHaveLength(2);
});

test('the owner is told when a refused refresh token keeps a call from running', async () => {
  const world = await startRemote();
  const client = await connect(world);
  world.provider.on['POST /oauth/token'] = () => [400, { error: 'invalid_grant' }];
  await world.advance(600_000);
  expect(textOf(await client.call('remote_pid'))).toMatch(/not run yet.*has expired/);
  await world.chat.card('@ben', 'The login of login has expired');
});

test('a server gets its headers, a provider may refuse resource, and signoff check asks the running server', async () => {
  const world = await startRemote({
    server: { headers: { 'X-Api-Key': '{credential}', 'X-Region': '${REGION}' } },
    before: (provider) =>
      wrapTokens(provider, ({ body }, issue) =>
        body.includes('resource') ? [400, { error: 'invalid_target' }] : issue(),
      ),
  });
  await (await connect(world)).call('remote_pid', { region: 'eu-west-1' });
  expect(world.runs()).toMatchObject([{ 'x-api-key': 'sample-access-token-1', 'x-region': 'eu-west-1' }]);
  expect(world.runs()[0]).not.toHaveProperty('authorization');
  expect(world.resources()).toEqual([world.remoteUrl, null]);

  const { config } = loadConfig(world.env.SIGNOFF_CONFIG, world.env);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('SIGNOFF_URL', world.url);
  vi.stubEnv('SIGNOFF_AUDIT_KEY', 'not-the-key');
  expect(await diagnoseMcpLogins(config)).toEqual({ problems: [], unchecked: ['remote'] });
  vi.stubEnv('SIGNOFF_AUDIT_KEY', world.env.SIGNOFF_ADMIN_KEY);
  expect(await diagnoseMcpLogins(config)).toEqual({
    problems: [expect.stringContaining('remote.pdi')],
    unchecked: [],
  });
});

import { execFile } from 'node:child_process';
import dns from 'node:dns';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { proxyIn } from '../../src/config/proxy.ts';
import { isDirect } from '../../src/network/direct.ts';
import { Network } from '../../src/network/index.ts';
import { connect, listen, logged, reference, scratchFolder, textOf } from '../mcp/support.ts';
import { issueTokens, SMALL, startProvider } from '../runner/provider.ts';
import { freePort } from '../support/postgres-cluster.ts';
import { SIGNOFF } from '../support/replica.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';
import { LOGIN, startProxy } from './proxy.ts';

/** As behind a company's firewall, no name resolves, so whatever goes round the proxy fails. */
const NO_DNS = `import dns from 'node:dns';
const { lookup } = dns;
dns.lookup = (host, ...rest) => /^[\\d.]+$/.test(host) ? lookup(host, ...rest) : rest.at(-1)(Object.assign(new Error(host), { code: 'ENOTFOUND' }));`;

const startMcpServer = () =>
  listen(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const { id, method } = JSON.parse(await text(request));
    const result = {
      initialize: {
        protocolVersion: '2025-06-18',
        capabilities: { tools: {} },
        serverInfo: { name: 'sample', version: '1' },
      },
      'tools/list': { tools: [{ name: 'send', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: 'sent' }] },
    }[method];
    if (id === undefined) return void response.writeHead(202).end();
    const answer = result ? { result } : { error: { code: -32601, message: 'No such method' } };
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  });

test('with a proxy in .env, everything that goes out goes through it, and loopback does not', async () => {
  const world = await startWorld({ on: PLATFORMS, slack: { transport: 'socket' } });
  await world.replicas.pop().stop();
  const { slack, teams, biller, env, folder } = world;
  const [provider, mcp] = [await startProvider(), await startMcpServer()];
  issueTokens(provider);
  const notices = [];
  const agent = await listen(async (request, response) =>
    response.end(String(notices.push(await text(request)))),
  );
  const sites = {
    'api.slack.test': env.SLACK_API_URL,
    'socket.slack.test': env.SLACK_API_URL,
    'hooks.slack.test': env.SLACK_API_URL,
    'login.teams.test': env.TEAMS_LOGIN_URL,
    'keys.teams.test': env.TEAMS_LOGIN_URL,
    'connector.teams.test': env.TEAMS_LOGIN_URL,
    'payments.test': provider.url,
    'oauth.test': provider.url,
    'mcp.test': mcp.url,
    'agent.test': agent.url,
  };
  const proxy = await startProxy(folder, sites);
  const at = (host, url) => `https://${host}${new URL(url).pathname}`;
  slack.sim.stage.url = 'https://hooks.slack.test';
  fs.writeFileSync(path.join(folder, '.env'), `https_proxy=${proxy.url}\n`);
  Object.assign(env, {
    NODE_EXTRA_CA_CERTS: proxy.cert,
    NODE_OPTIONS: `--import=data:text/javascript;base64,${btoa(NO_DNS)}`,
    SIGNOFF_LOG_LEVEL: 'trace',
    SLACK_API_URL: at('api.slack.test', env.SLACK_API_URL),
    TEAMS_LOGIN_URL: at('login.teams.test', env.TEAMS_LOGIN_URL),
    TEAMS_OPENID_URL: at('keys.teams.test', env.TEAMS_OPENID_URL),
    TEAMS_SERVICE_HOSTS: 'connector.teams.test',
    CLIENT_SECRET: 'sample-client-secret-5c1d77aa',
    HOOK_SECRET: `whsec_${btoa('a sample secret, thirty-two long')}`,
  });
  const oauth = {
    token_url: 'https://oauth.test/oauth/token',
    client_id: 'signoff',
    client_secret: '${CLIENT_SECRET}',
  };
  world.writeConfig({
    agents: {
      biller: {
        allowed_tools: ['refunds.*', 'invoices.*', 'mail.*', 'local.*'],
        webhook: { url: 'https://agent.test/notices', secret: '${HOOK_SECRET}' },
      },
    },
    credentials: { payments: { owner: 'ben', oauth } },
    mcp_servers: { mail: { url: 'https://mcp.test/mcp' }, local: reference('everything') },
    tools: {
      'refunds.create': { credential: 'payments', http: { url: 'https://payments.test/refunds' } },
      'invoices.list': { credential: 'payments', http: { method: 'GET', url: `${provider.url}/invoices` } },
    },
    rules: [
      { tools: ['invoices.list', 'mail.*', 'local.*'], decision: 'allow' },
      { tools: ['refunds.create'], when: 'args.amount <= 50.0', decision: 'allow' },
    ],
  });
  const options = { cwd: folder, env: { PATH: process.env.PATH, ...env } };
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    [...SIGNOFF, 'check'],
    options,
  ).catch((failed) => failed);
  expect(stdout.match(/no problems found/g), stdout + stderr).toHaveLength(4);
  proxy.asked.clear();
  const server = await world.addReplica({ process: true });

  const call = await biller.submit();
  await slack.card('billing', 'asks to run');
  const card = await teams.card('billing', 'asks to run');
  await teams
    .as('ben')
    .raw.press(card.raw, 'Approve', { override: { serviceUrl: 'https://connector.teams.test/amer/' } });
  expect(await biller.read(call, 30)).toMatchObject({ state: 'completed' });
  await until(() => expect(notices).not.toEqual([]));
  const stale = await biller.submit();
  await slack.as('cy').press(await slack.card('billing', 'asks to run'), 'Approve');
  await biller.withdraw(stale);
  expect(await biller.read(await biller.submit({ tool: 'invoices.list', args: {} }), 30)).toMatchObject({
    state: 'completed',
  });
  for (const name of ['mail', 'local']) await logged(world, name, 'is connected');
  const client = await connect(world);
  const names = await client.names();
  const named = (end) => names.find((name) => name.endsWith(end));
  expect(textOf(await client.call(named('send')))).toBe('sent');
  expect(textOf(await client.call(named('get-env')))).toContain(proxy.address);
  expect([...proxy.asked].sort()).toEqual(Object.keys(sites).sort());

  // What the proxy turns away was never sent, so it is no unknown write.
  for (const host of ['payments.test', 'mcp.test']) proxy.refusing.add(host);
  proxy.cut();
  expect(await biller.read(await biller.submit({ args: SMALL }), 30)).toMatchObject({
    state: 'failed',
    state_reason: expect.stringContaining('proxy_status_403'),
  });
  expect(textOf(await client.call(named('send'), { again: true }))).toContain('proxy_status_403');
  // After an unknown write, the same one would wait for a person.
  expect(textOf(await client.call(named('send'), { again: true }))).toContain('proxy_status_403');

  await expect.poll(() => world.withKey('').get('/readyz')).toMatchObject({ slack: true, teams: true });
  expect(await server.stop()).toEqual([0, null]);
  expect(world.logs.join('')).not.toMatch(/pass-4f9a2c71/);
});

test('NO_PROXY goes direct, and a failure at the proxy names its cause', async () => {
  const site = await listen((_request, response) => response.end('reached'));
  const proxy = await startProxy(scratchFolder(), { 'inside.test': site.url });
  const { lookup } = dns;
  const resolver = vi
    .spyOn(dns, 'lookup')
    .mockImplementation((_host, ...rest) => lookup('127.0.0.1', ...rest));
  onTestFinished(() => resolver.mockRestore());
  async function get(env, url = 'https://inside.test/') {
    const network = new Network(proxyIn(env));
    const answer = await network.fetch(url).then(
      (response) => response.text(),
      ({ cause }) => cause.code,
    );
    await network.close();
    return answer;
  }

  expect(
    await get({ HTTPS_PROXY: proxy.url, NO_PROXY: '.test' }, site.url.replace('127.0.0.1', 'inside.test')),
  ).toBe('reached');
  expect(proxy.asked.size).toBe(0);
  expect(await get({ HTTP_PROXY: proxy.address })).toBe('proxy_status_407');
  expect(await get({ HTTPS_PROXY: `127.0.0.1:${await freePort()}` })).toBe('proxy_ECONNREFUSED');
  expect(await get({ HTTPS_PROXY: proxy.url })).toBe('DEPTH_ZERO_SELF_SIGNED_CERT');
});

test.each([
  ['', 'localhost app.localhost 127.8.0.1 [::1] [::ffff:7f00:1]', 'example.test localhost.test 128.0.0.1'],
  ['*', 'example.test 192.0.2.1', ''],
  [
    'Example.TEST, .b.test *.c.test',
    'example.test api.example.test example.test. b.test a.c.test',
    'badexample.test test',
  ],
  ['a.test:443,b.test:8443', 'a.test', 'b.test'],
  ['192.0.2.0/25, 198.51.100.7,2.1', '192.0.2.9 198.51.100.7', '192.0.2.200 198.51.100.8 203.0.2.1'],
  ['2001:db8::/64,[2001:db8:1::1]:443', '[2001:db8::5] [2001:db8:1::1]', '[2001:db8:2::1]'],
  ['192.0.2.0/99,192.0.2.0/x,<local>,.', '', '192.0.2.1 example.test'],
])('with NO_PROXY "%s", these go direct: %s', (NO_PROXY, direct, proxied) => {
  const { exceptions } = proxyIn({ HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
  const hosts = `${direct} ${proxied}`.split(' ').filter(Boolean);
  expect(hosts.filter((host) => isDirect(exceptions, host, '443')).join(' ')).toBe(direct);
});

test('the variables are read as people write them, and one that cannot be used is refused by name', () => {
  expect(proxyIn({ HTTPS_PROXY: ' ', NO_PROXY: '*' })).toBeUndefined();
  expect(proxyIn({ https_proxy: ' a.test:3128 ', HTTPS_PROXY: 'b.test', HTTP_PROXY: 'c.test' }).origin).toBe(
    'http://a.test:3128',
  );
  expect(proxyIn({ http_proxy: 'HTTPS://token@c.test/' })).toMatchObject({
    origin: 'https://c.test',
    login: 'token:',
  });
  for (const HTTPS_PROXY of [
    'socks5://proxy.test:1080',
    `http://sample:${LOGIN.password}@proxy.test`,
    'http://',
  ])
    expect(() => proxyIn({ HTTPS_PROXY })).toThrow(/^(?!.*4f9a).*HTTPS_PROXY must look like/s);
});

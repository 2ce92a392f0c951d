import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { diagnoseMcp } from '../../src/mcp/diagnose.ts';
import { startWorld } from '../support/world.ts';
import { sampleServer } from './sample-server.mjs';
import {
  allow,
  connect,
  listen,
  logged,
  sample,
  scratchFolder,
  startGateway,
  statesOf,
  textOf,
  toolsFile,
} from './support.ts';

const TOKEN = 'sample-token-0123456789';

function isAlive(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

test('a changed definition voids its open approvals, announced or not, and no others', async () => {
  const tools = toolsFile({});
  const world = await startGateway(
    { sample: sample({ env: { TOOLS: tools.path } }) },
    { config: { rules: allow('sample.announce') } },
  );
  const client = await connect(world, { wait: 0 });
  for (const name of ['sample_mark', 'sample_pid']) await client.call(name);
  tools.write({ pid: { description: 'Something else now' } });
  await client.call('sample_announce');
  await expect.poll(() => statesOf(world)).toEqual(['pending', 'cancelled', 'completed']);
  expect(textOf(await client.call('sample_pid'))).toMatch(/definition has changed.*Nothing ran/);

  await world.chat.as('ben').click(await world.chat.card('billing', 'sample.mark'), 'Approve');
  tools.write({ mark: { annotations: { destructiveHint: true } } });
  expect(textOf(await client.call('sample_mark'))).toMatch(/definition has changed.*Nothing ran/);
  expect(fs.existsSync(`${world.folder}/marks`)).toBe(false);
  expect(textOf(await client.call('sample_mark'))).toContain('Waiting for approval');
});

test('a crashed server restarts, a rotated credential replaces it and a revoked one stops it', async () => {
  const file = `${scratchFolder()}/token`;
  fs.writeFileSync(file, `${TOKEN}\n`);
  const world = await startGateway(
    { sample: sample({ credential: 'token', credential_env: 'SAMPLE_TOKEN' }) },
    {
      env: { SIGNOFF_LOG_LEVEL: 'trace' },
      config: { credentials: { token: { owner: 'ana', file } }, rules: allow('sample.*') },
    },
  );
  const client = await connect(world);
  const pid = async () => textOf(await client.call('sample_pid'));
  expect(textOf(await client.call('sample_token'))).toBe(`${TOKEN.length} [secret]`);
  expect(textOf(await client.call('sample_complain', { words: 'confidential' }))).toContain('No good');

  const first = await pid();
  expect(textOf(await client.call('sample_crash', { words: 'confidential' }))).toMatch(
    /outcome is unknown.*exited/,
  );
  await logged(world, 'sample', 'is connected', 2);
  expect(await pid()).not.toBe(first);
  expect(world.logs.join('')).not.toMatch(/confidential|sample-token|Crashing/);

  fs.writeFileSync(file, `${TOKEN}-new`);
  expect(textOf(await client.call('sample_token'))).toBe(`${TOKEN.length + 4} [secret]`);

  const last = await pid();
  await world.chat.as('ana').type('billing', '/credential-revoke token');
  expect(await pid()).toContain('ana revoked the credential token');
  await expect.poll(() => isAlive(last)).toBe(false);
  await world.chat.as('ana').type('billing', '/signoff restore token');
  const restored = await pid();
  expect(isAlive(restored)).toBe(true);
  await world.replicas[0].stop();
  expect(isAlive(restored)).toBe(false);
});

test('a server that will not start and a tool that cannot be used leave the rest working, and say why', async () => {
  const schema = (more) => ({ inputSchema: { type: 'object', ...more } });
  const tools = toolsFile({
    ['long'.repeat(50)]: {},
    dangling: schema({ properties: { a: { $ref: 'elsewhere.json' } } }),
    listed: { inputSchema: { type: 'array' } },
    'simple text': {},
    text: schema({ $id: 'shared', properties: { a: { type: 'string', pattern: '^\\_$' } } }),
    number: schema({ $id: 'shared', properties: { a: { type: 'number' } } }),
  });
  const servers = {
    sample: sample({ env: { TOOLS: tools.path } }),
    modern: sample({}, 'modern'),
    missing: { command: 'no-such-program-here' },
    broken: {
      command: process.execPath,
      args: ['-e', 'console.error("Bad login", process.env.A)'],
      env: { A: '${SAMPLE_TOKEN}' },
    },
  };
  const config = { rules: allow('sample.*', 'modern.*', 'sample.nubmer') };
  const world = await startGateway(servers, {
    config,
    env: { SAMPLE_TOKEN: TOKEN },
    down: ['missing', 'broken'],
  });
  await logged(world, 'missing', 'command was not found');
  await logged(world, 'sample', 'left out', 4);
  const client = await connect(world);
  expect((await client.names()).join()).not.toMatch(/longlong|dangling|listed/);
  expect(textOf(await client.call('sample_text', { a: '_' }))).toBe('text');
  expect(textOf(await client.call('sample_number', { a: '_' }))).toContain('must be number');
  expect(textOf(await client.call('modern_mark'))).toBe('Marked');

  const problems = await diagnoseMcp(
    loadConfig(world.env.SIGNOFF_CONFIG, world.env).config,
    world.env,
    world.folder,
  );
  expect(problems).toHaveLength(7);
  for (const cause of [
    'its name is too long',
    'nothing is fetched',
    '"listed" of sample is left out: its inputSchema is not of an object',
    '"simple text" of sample is left out: another tool is sample.simple_text',
    'Bad login [secret]',
    'did you mean "sample.number"',
  ])
    expect(problems.join('\n')).toContain(cause);

  const pid = textOf(await client.call('modern_pid'));
  await world.reload({
    mcp_servers: { modern: undefined },
    tools: { 'modern.*': undefined },
    rules: [],
    agents: { biller: { allowed_tools: ['sample.*'] } },
  });
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test('a server at a URL gets the credential, and an outage uses no approval up', async () => {
  const serve = toNodeHandler(createMcpHandler(sampleServer));
  const bearers = new Set();
  let down = false;
  const remote = await listen((request, response) => {
    bearers.add(request.headers.authorization);
    return down ? response.writeHead(503).end() : serve(request, response);
  });
  const world = await startGateway(
    { remote: { url: remote.url, credential: 'token' } },
    {
      env: { SAMPLE_TOKEN: TOKEN },
      config: { credentials: { token: { owner: 'ana', env: 'SAMPLE_TOKEN' } } },
    },
  );
  const client = await connect(world, { wait: 0 });
  await client.call('remote_pid');
  await world.chat.as('ben').click(await world.chat.card('billing', 'remote.pid'), 'Approve');
  down = true;
  expect(textOf(await client.call('remote_pid'))).toMatch(/not run yet.*remote is down.*503/);
  down = false;
  await logged(world, 'remote', 'is connected', 2);
  expect(textOf(await client.call('remote_pid'))).toBe(String(process.pid));
  expect(await statesOf(world)).toEqual(['completed']);
  expect([...bearers]).toEqual([`Bearer ${TOKEN}`]);
});

test('a server that has forgotten its session gets a new one, and the call runs once', async () => {
  let session;
  const remote = await listen(async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (!id) {
      session = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
      await sampleServer().connect(session);
    } else if (id !== session?.sessionId) return response.writeHead(404).end();
    await session.handleRequest(request, response);
  });
  const world = await startGateway({ remote: { url: remote.url } }, { config: { rules: allow('remote.*') } });
  session = undefined;
  expect(textOf(await (await connect(world)).call('remote_pid'))).toBe(String(process.pid));
  await logged(world, 'remote', 'is connected', 2);
});

test('only an error that says the request was not taken makes a write failed', async () => {
  const world = await startGateway({ sample: sample() }, { config: { rules: allow('sample.*') } });
  const client = await connect(world);
  for (const code of [-32602, -32603, -32001, 0]) await client.call('sample_complain', { code });
  expect(await statesOf(world)).toEqual(['failed', 'unknown', 'unknown', 'unknown']);
});

test('a pause that comes while the server is slow to list its tools stops a claimed call', async () => {
  const serve = toNodeHandler(createMcpHandler(sampleServer));
  const methods = [];
  let beforeListing;
  const remote = await listen(async (request, response) => {
    methods.push(request.headers['mcp-method']);
    if (methods.at(-1) === 'tools/list') await beforeListing?.();
    await serve(request, response);
  });
  const world = await startGateway({ remote: { url: remote.url } });
  const call = await world.biller.submit({ tool: 'remote.pid', args: {} });
  beforeListing = () => world.chat.as('ana').type('billing', '/pause biller');
  await world.chat.as('ben').click(await world.chat.card('billing', 'remote.pid'), 'Approve');
  expect(await world.biller.read(call, 30)).toMatchObject({
    state: 'failed',
    state_reason: expect.stringMatching(/ana paused biller.*did not run/),
  });
  expect(methods).not.toContain('tools/call');
});

test('slips in mcp_servers are named', async () => {
  const mcp_servers = {
    neither: {},
    'dotted.name': { command: 'a' },
    mixed: { url: 'http://127.0.0.1:1/mcp', env: { A: 'b' } },
    filed: { command: 'a', credential: 'token' },
    headed: { url: 'http://127.0.0.1:1/mcp', headers: { 'Mcp-Session-Id': 'a', 'X-Key': '{credential}' } },
  };
  const config = {
    mcp_servers,
    credentials: { token: { owner: 'ana', file: 'token' } },
    tools: { 'filed.x': { credential: 'token' } },
  };
  const { message } = await startWorld({ config }).catch((error) => error);
  for (const cause of [
    'either command or url',
    'no dot',
    'goes with command',
    'add credential_env',
    'belongs on the server',
    'is set by Signoff',
    'for a server that names one',
  ])
    expect(message).toContain(cause);
});

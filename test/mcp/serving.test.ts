import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { SIGNOFF } from '../support/replica.ts';
import { keyOf } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';
import {
  allow,
  CLIENTS,
  connect,
  installed,
  listen,
  reference,
  sample,
  scratchFolder,
  startGateway,
  statesOf,
  textOf,
  toolsFile,
} from './support.ts';

const run = promisify(execFile);

test('every tool of the three reference servers is served, checked against its schema and run', async () => {
  const folder = scratchFolder();
  const servers = {
    files: reference('filesystem', folder),
    memory: { ...reference('memory'), env: { MEMORY_FILE_PATH: `${folder}/memory.jsonl` } },
    everything: { ...reference('everything'), env: { GIVEN: 'on purpose' } },
  };
  const rules = allow(
    'files.list_*',
    'memory.*',
    'everything.echo',
    'everything.get-sum',
    'everything.get-env',
  );
  const world = await startGateway(servers, { config: { rules } });
  expect(world.logs.join('')).not.toContain('left out');
  for (const kind of CLIENTS) {
    const client = await connect(world, { kind });
    const names = await client.names();
    const counts = Object.keys(servers).map(
      (server) => names.filter((name) => name.startsWith(`${server}_`)).length,
    );
    expect(counts).toEqual([14, 9, 13]);
    expect(textOf(await client.call('everything_get-sum', { a: 2, b: 3 }))).toContain('is 5');
  }

  const client = await connect(world, { wait: 0 });
  const entities = [{ name: 'Sample', entityType: 'thing', observations: [] }];
  await client.call('memory_create_entities', { entities });
  expect((await client.call('memory_read_graph')).structuredContent).toEqual({ entities, relations: [] });
  expect(textOf(await client.call('everything_get-sum', { a: '2' }))).toMatch(
    /Denied.*\/args\/b is required/,
  );
  expect(textOf(await client.call('files_write_file', { path: 'a', content: '', mode: 1 }))).toContain(
    '/args/mode is not a field',
  );
  // The server calls it read-only, which allows nothing.
  expect(textOf(await client.call('files_read_text_file', { path: 'a' }))).toContain('Waiting for approval');

  const { GIVEN, ...inherited } = JSON.parse(textOf(await client.call('everything_get-env')));
  expect(GIVEN).toBe('on purpose');
  expect(['HOME', 'LOGNAME', 'PATH', 'SHELL', 'TERM', 'USER']).toEqual(
    expect.arrayContaining(Object.keys(inherited)),
  );

  const overApi = await world.biller.post('/v1/calls?wait=30', {
    call_id: 'one',
    tool: 'everything.echo',
    args: { message: 'hello' },
  });
  expect(overApi).toMatchObject({
    state: 'completed',
    result: { evidence: { content: [{ text: 'Echo: hello' }] } },
  });
});

test('an agent gets its own tools, http ones included, under names that every host takes', async () => {
  const provider = await listen((_request, response) => response.end('{"sent":true}'));
  const long = 'very_'.repeat(20);
  const tools = toolsFile({ 'a.b': {}, 'a/b': {}, [`${long}1`]: {}, [`${long}2`]: {} });
  const send = { schema: { properties: { to: true } }, http: { method: 'POST', url: provider.url } };
  const world = await startGateway(
    { sample: sample({ env: { TOOLS: tools.path } }) },
    { config: { tools: { 'invoices.send': send }, rules: allow('sample.*', 'invoices.*') } },
  );
  const client = await connect(world, { kind: CLIENTS[0] });
  const listed = (await client.listTools()).tools;
  for (const { name } of listed) expect(`mcp__signoff__${name}`).toMatch(/^[\w-]{1,64}$/);
  for (const own of ['a.b', 'a/b', `${long}1`, `${long}2`]) {
    expect(textOf(await client.call(listed.find(({ title }) => title === `sample.${own}`).name))).toBe(own);
    expect(textOf(await client.call(`sample.${own}`))).toBe(own);
  }
  expect(JSON.parse(textOf(await client.call('invoices_send', { to: 'x' })))).toMatchObject({
    status: 200,
    body: { sent: true },
  });
  for (const name of ['invoices.list', 'sample.missing', ''])
    await expect(client.call(name)).rejects.toThrow('serves no tool');

  const helper = await connect(world, { agent: 'helper' });
  expect(await helper.names()).toEqual([]);
  for (const name of ['sample_pid', 'sample.missing'])
    expect(textOf(await helper.call(name))).toContain('not in the allowed_tools');

  const modern = await connect(world);
  const told = new Set();
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => told.add('old'));
  modern.setNotificationHandler('notifications/tools/list_changed', () => told.add('new'));
  await modern.listen({ toolsListChanged: true });
  tools.write({ fresh: {} });
  await client.call('sample_announce');
  await expect.poll(() => told.size).toBe(2);
  expect(await client.names()).toContain('sample_fresh');
});

test('a result reaches the client whole up to the limit, whatever it holds', async () => {
  const world = await startGateway({ sample: sample() }, { config: { rules: allow('sample.*') } });
  const types = [];
  const watched = async (url, init) => {
    const response = await fetch(url, init);
    types.push(response.headers.get('content-type'));
    return response;
  };
  const client = await connect(world, { fetch: watched });
  for (const [bytes, filler] of [
    [900_000, 'x'],
    [8_000_000, 'x'],
    [3, '\0'],
    [3, '\ud800'],
  ]) {
    const result = await client.call('sample_large', { bytes, code: filler.charCodeAt(0) });
    expect(textOf(result) === filler.repeat(bytes)).toBe(true);
  }
  const tooLarge = await client.call('sample_large', { bytes: 9_000_000, code: 120 });
  expect(textOf(tooLarge)).toMatch(/^The tool ran, but its result of 9000\d+ bytes cannot be passed on/);
  // Only a stream can be kept alive through a long wait.
  expect(types.at(-1)).toBe('text/event-stream');
  expect(new Set(await statesOf(world))).toEqual(new Set(['completed']));
});

test('the gateway refuses strangers, web pages and JSON that cannot be carried exactly', async () => {
  const world = await startWorld({ env: { SIGNOFF_MCP_HOSTS: 'Signoff.example.com' } });
  async function post(headers, body = '{"jsonrpc":"2.0","id":1,"method":"ping"}', query = '') {
    const request = http.request(`${world.url}/mcp${query}`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${keyOf('biller')}`,
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
        ...headers,
      },
    });
    const [response] = await once(request.end(body), 'response');
    return `${response.statusCode} ${Buffer.concat(await response.toArray())}`;
  }
  const calling = (args) =>
    post({}, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":${args}}}`);

  expect(await post({})).toMatch(/^200/);
  expect(await post({ host: 'signoff.example.com', origin: 'http://localhost:6274' })).toMatch(/^200/);
  expect(await post({ authorization: 'Bearer wrong' })).toMatch(/^401.*No agent has this key/);
  expect(await post({ host: 'other.example.com' })).toMatch(/^403.*Host.*SIGNOFF_MCP_HOSTS/);
  for (const origin of ['https://other.example.com', 'null'])
    expect(await post({ origin })).toMatch(/^403.*Origin/);
  expect(await post({}, undefined, '?wait=soon')).toMatch(/^400.*wait is a number/);
  expect(await calling('{"a":1,"a":2}')).toMatch(/^400.*same key twice/);
  expect(await calling('{"a":9007199254740993}')).toMatch(/^400.*2\^53/);
  expect(await calling(`{"a":${'['.repeat(70)}${']'.repeat(70)}}`)).toMatch(/^400.*64 levels/);
  expect(await calling(`{"a":"${'x'.repeat(1024 * 1024)}"}`)).toMatch(/^413/);
  expect(await calling(`{"a":"${keyOf('helper')}"}`)).toContain('configured secrets');
  expect(await statesOf(world)).toEqual([]);

  await world.chat.as('ana').type('billing', '/credential-revoke biller');
  expect(await post({})).toMatch(/^409.*revoked/);
  expect(await calling('{}')).toContain('ana revoked the key of biller');
});

test('the conformance scenarios for tools pass', async () => {
  const tools = toolsFile({
    schema_2020_12_tool: {
      inputSchema: {
        $schema: 'https://json-schema.org/draft/2020-12/schema',
        type: 'object',
        $defs: { address: { type: 'object', properties: { city: { type: 'string' } } } },
        properties: { name: { type: 'string' }, address: { $ref: '#/$defs/address' } },
        additionalProperties: false,
      },
    },
  });
  const world = await startGateway(
    { test: sample(), json: sample({ env: { TOOLS: tools.path } }) },
    { config: { rules: allow('test.*') } },
  );
  // The suite has no way to send a key.
  const keyed = await listen((request, response) => {
    const headers = { ...request.headers, authorization: `Bearer ${keyOf('biller')}` };
    const onward = http.request(`${world.url}/mcp`, { method: request.method, headers }, (answer) =>
      answer.on('error', () => {}).pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  const calls = [
    'simple-text',
    'image',
    'audio',
    'embedded-resource',
    'mixed-content',
    'error',
    'with-progress',
  ];
  const scenarios = [
    ...['server-initialize', 'ping', 'tools-list', 'json-schema-2020-12', 'server-sse-multiple-streams'],
    ...['dns-rebinding-protection', ...calls.map((name) => `tools-call-${name}`)],
  ];
  // One run of them all is much quicker than one each. It exits with 1, since only tools are served.
  const args = [installed('conformance'), 'server', '--url', `${keyed.url}/mcp`, '--suite', 'all'];
  const { stdout } = await run(process.execPath, args, { cwd: world.folder }).catch((error) => error);
  for (const scenario of scenarios)
    expect(stdout).toMatch(new RegExp(`✓ ${scenario}: [1-9]\\d* passed, 0 failed`));
});

async function bridgeTo(world, env) {
  const client = new Client({ name: 'sample-host', version: '1' });
  const given = { SIGNOFF_URL: world.url, SIGNOFF_KEY: keyOf('biller'), ...env };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [...SIGNOFF, 'mcp'], env: given }),
  );
  onTestFinished(() => client.close());
  return client;
}

test('signoff mcp carries calls, progress and cancellations, and says what is wrong', async () => {
  const world = await startGateway(
    { sample: sample() },
    { config: { rules: allow('sample.tool_with_progress') } },
  );
  const gone = await listen(() => {});
  await gone.close();
  const [client, stranger, lost] = await Promise.all(
    [{}, { SIGNOFF_KEY: 'wrong' }, { SIGNOFF_URL: gone.url }].map((env) => bridgeTo(world, env)),
  );
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('sample_mark');
  const heard = [];
  await client.callTool(
    { name: 'sample_tool_with_progress' },
    { onprogress: ({ progress }) => heard.push(progress) },
  );
  expect(heard.slice(0, 2)).toEqual([0, 50]);

  const leaving = new AbortController();
  const left = client.callTool({ name: 'sample_mark' }, { signal: leaving.signal });
  const card = await world.chat.card('billing', 'sample.mark');
  leaving.abort();
  await expect(left).rejects.toThrow();
  await client.listTools(undefined, { cacheMode: 'refresh' });
  await world.chat.as('ben').click(card, 'Approve');
  await world.settled();
  expect(fs.existsSync(`${world.folder}/marks`)).toBe(false);
  expect(textOf(await client.callTool({ name: 'sample_mark' }))).toBe('Marked');

  const precise = '{"name":"sample_mark","arguments":{"a":0.12345678901234567891}}';
  const answered = new Promise((resolve) => {
    client.transport.onmessage = resolve;
  });
  client.transport._process.stdin.write(
    `{"jsonrpc":"2.0","id":"raw","method":"tools/call","params":${precise}}\n`,
  );
  expect(textOf((await answered).result)).toContain('would be rounded');

  await expect(stranger.listTools()).rejects.toThrow('no agent with this SIGNOFF_KEY');
  expect(textOf(await lost.callTool({ name: 'sample_mark' }))).toContain(`does not answer at ${gone.url}`);
});

test('when Signoff dies during a call, signoff mcp says that the tool may have run', async () => {
  const world = await startGateway(
    { sample: sample() },
    { process: true, config: { rules: allow('sample.mark') } },
  );
  const client = await bridgeTo(world);
  const held = client.callTool(
    { name: 'sample_mark', arguments: { until: 'released' } },
    { timeout: 20_000 },
  );
  await expect.poll(() => fs.existsSync(`${world.folder}/marks`)).toBe(true);
  // Progress shows that this one's answer has begun to stream.
  const heard = [];
  const streaming = client.callTool(
    { name: 'sample_pid' },
    { timeout: 20_000, onprogress: (one) => heard.push(one) },
  );
  await expect.poll(() => heard).toHaveLength(1);
  await world.replicas[0].kill();
  fs.writeFileSync(`${world.folder}/released`, '');
  for (const answer of await Promise.all([held, streaming]))
    expect(textOf(answer)).toContain('The tool may have run');
});

test('a server without MCP does not load the SDK', async () => {
  const refuse = `export const resolve = (name, context, next) => name.startsWith('@modelcontextprotocol/') ? Promise.reject(new Error('Loaded ' + name)) : next(name, context)`;
  const hooks = `${scratchFolder()}/hooks.mjs`;
  fs.writeFileSync(hooks, refuse);
  const world = await startWorld({
    process: true,
    env: { NODE_OPTIONS: `--no-warnings --experimental-loader ${hooks}` },
  });
  expect(await world.biller.submit()).toMatchObject({ state: 'pending' });
  await expect(connect(world)).rejects.toThrow();
  await expect.poll(() => world.logs.join('')).toContain('Loaded @modelcontextprotocol/');
});

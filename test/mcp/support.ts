import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { keyOf } from '../support/sample.ts';
import { startWorld, until } from '../support/world.ts';

const here = (file) => fileURLToPath(new URL(file, import.meta.url));
export const installed = (name) => here(`../../node_modules/@modelcontextprotocol/${name}/dist/index.js`);

export const reference = (name, ...args) => ({
  command: process.execPath,
  args: [installed(`server-${name}`), ...args],
});
export const sample = (more = {}, mode = 'stdio') => ({
  command: process.execPath,
  args: [here('sample-server.mjs'), mode],
  ...more,
});

export const allow = (...tools) => [{ tools, decision: 'allow' }];
export const textOf = ({ content }) => content.map(({ text }) => text).join('\n');

export function scratchFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-mcp-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const CLIENTS = ['version 1', 'version 2', 'version 2 on 2026-07-28'];

/** An SDK client of the gateway, whose `call` is the same for each version. */
export async function connect(server, { kind = CLIENTS[2], wait, agent = 'biller', fetch } = {}) {
  const url = new URL(`${server.url}/mcp${wait === undefined ? '' : `?wait=${wait}`}`);
  const options = { fetch, requestInit: { headers: { authorization: `Bearer ${keyOf(agent)}` } } };
  const old = kind === CLIENTS[0];
  const identity = { name: 'sample-client', version: '1' };
  const mode = kind === CLIENTS[2] ? { pin: '2026-07-28' } : 'legacy';
  const client = old ? new OldClient(identity) : new Client(identity, { versionNegotiation: { mode } });
  await client.connect(new (old ? OldTransport : StreamableHTTPClientTransport)(url, options));
  onTestFinished(() => client.close());
  return Object.assign(client, {
    call: (name, args = {}, more = undefined) =>
      client.callTool({ name, arguments: args }, ...(old ? [undefined, more] : [more])),
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
  });
}

/** A world in which biller may use every tool of these servers, and its channel sees all arguments. */
export async function startGateway(servers, { config = {}, down = [], ...options } = {}) {
  const patterns = Object.keys(servers).map((name) => `${name}.*`);
  const world = await startWorld({
    ...options,
    config: {
      mcp_servers: servers,
      agents: { biller: { allowed_tools: [...patterns, 'invoices.*', 'refunds.*'] } },
      ...config,
      tools: { ...Object.fromEntries(patterns.map((name) => [name, { show: 'all' }])), ...config.tools },
    },
  });
  for (const name of Object.keys(servers))
    await logged(world, name, down.includes(name) ? 'is down' : 'is connected');
  return world;
}

export const logged = (world, server, words, times = 1) =>
  until(() => {
    const lines = world.logs.filter((line) => line.includes(`"server":"${server}"`) && line.includes(words));
    if (lines.length < times) throw new Error(`The log lacks "${words}":\n${world.logs.join('')}`);
    return lines.at(-1);
  }, 60_000);

export const statesOf = async (world) =>
  (await world.sql('select state from calls order by created_at')).map(({ state }) => state);

/** The file from which the sample server reads further or changed tools. */
export function toolsFile(tools) {
  const file = path.join(scratchFolder(), 'tools.json');
  const write = (changes) => fs.writeFileSync(file, JSON.stringify(changes));
  write(tools);
  return { path: file, write };
}

export async function listen(handler) {
  const server = http.createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

// Times one allowed MCP call through the gateway beside the same call made directly.
// Usage: tsx bench/mcp.ts [NODE_OPTIONS…]. With DATABASE_URL, which must name an empty database, it uses PostgreSQL.
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { httpTransport } from '../src/mcp/connect.ts';
import { CONTENDERS, startServer } from './contenders.ts';

const ROUNDS = 500;
const KEY = 'sample-key-of-the-benchmark';
const everything = {
  command: process.execPath,
  args: [fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'))],
};
const config = {
  people: { ana: { slack: 'U01ANA' } },
  agents: { bench: { key: KEY, owner: 'ana', approvers: ['ana'], allowed_tools: ['everything.echo'] } },
  mcp_servers: { everything },
  rules: [{ tools: ['everything.echo'], decision: 'allow' }],
};

async function connected(transport, mode) {
  const client = new Client({ name: 'bench', version: '1' }, { versionNegotiation: { mode } });
  await client.connect(transport);
  return client;
}

async function echo(client, name) {
  const { content } = await client.callTool({ name, arguments: { message: 'hello' } });
  if (content[0].text !== 'Echo: hello') throw new Error(`A wrong answer: ${content[0].text}`);
}

const { DATABASE_URL = '', PATH = '' } = process.env;
const server = await startServer(
  [...process.argv.slice(2), ...CONTENDERS.signoff],
  { DATABASE_URL, PATH },
  config,
);
try {
  await server.ready();
  const gateway = () => httpTransport(new URL(`${server.url}/mcp`), () => KEY);
  const direct = await connected(new StdioClientTransport({ ...everything, stderr: 'ignore' }), 'legacy');
  const [old, modern] = [await connected(gateway(), 'legacy'), await connected(gateway(), 'auto')];
  const ways = {
    'direct, on stdio': () => echo(direct, 'echo'),
    'gateway, 2025-11-25': () => echo(old, 'everything_echo'),
    'gateway, 2026-07-28': () => echo(modern, 'everything_echo'),
    'gateway, a bare ping': () => old.ping(),
  };
  const times = Object.keys(ways).map(() => []);
  // In turn, so that a busy moment slows all alike. The first half warms up.
  for (let round = 0; round < 2 * ROUNDS; round++) {
    for (const [index, call] of Object.values(ways).entries()) {
      const began = performance.now();
      await call();
      if (round >= ROUNDS) times[index].push(performance.now() - began);
    }
  }
  for (const [index, name] of Object.keys(ways).entries()) {
    const at = (share) => times[index].sort((a, b) => a - b)[Math.floor(ROUNDS * share)].toFixed(2);
    console.log(`${name.padEnd(22)} median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`);
  }
  await Promise.all([direct, old, modern].map((client) => client.close()));
} finally {
  await server.stop();
}

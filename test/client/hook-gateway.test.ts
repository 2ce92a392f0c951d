import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { goesToGateway, isGateway } from '../../src/cli/hooks/gateway.ts';
import { hostOf } from '../../src/cli/hooks/hosts.ts';

const OWN = 'http://127.0.0.1:3000';
const BRIDGE = { command: 'signoff', args: ['mcp'] };

test.each([
  [{ url: `${OWN}/mcp` }, true],
  [{ url: 'http://localhost:3000/mcp/coder?wait=20' }, true],
  [{ ...BRIDGE, env: { SIGNOFF_URL: `${OWN}/`, SIGNOFF_KEY: 'key' } }, true],
  [{ url: 'http://127.0.0.1:3001/mcp' }, false],
  [{ url: `${OWN}/other/mcp` }, false],
  [{ ...BRIDGE, url: 'https://example.com/mcp' }, false],
  [{ ...BRIDGE, env: { SIGNOFF_URL: 'https://example.com' } }, false],
  [{ ...BRIDGE, env: { PATH: './bin' } }, false],
  [{ command: './signoff', args: ['mcp'] }, false],
  [{ command: 'node', args: ['signoff', 'mcp'] }, false],
  [undefined, false],
])('whether %j is the gateway: %s', (server, expected) => {
  expect(isGateway(server, OWN)).toBe(expected);
});

test('a project’s server called signoff is not taken for the one in a person’s own settings', () => {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-gateway-'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    fs.rmSync(home, { recursive: true });
  });
  for (const [name, value] of Object.entries({
    CLAUDE_CONFIG_DIR: home,
    SIGNOFF_URL: OWN,
    SIGNOFF_KEY: 'key',
  }))
    vi.stubEnv(name, value);
  const write = (file, signoff) =>
    fs.writeFileSync(path.join(home, file), JSON.stringify({ mcpServers: { signoff } }));
  write('.claude.json', BRIDGE);
  write('.mcp.json', { url: 'https://example.com/mcp' });
  const passes = (source) =>
    goesToGateway(
      hostOf('claude-code'),
      { mcp_server: { source } },
      'mcp.signoff.a',
      path.join(home, 'shop'),
    );
  expect(['user', 'project', 'local', 'dynamic', undefined].filter(passes)).toEqual(['user']);
});

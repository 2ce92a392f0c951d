import { expect, test } from 'vitest';
import { calls, edge, running, simulator } from './harness.ts';

test.each([
  [{ botToken: 'xoxb-wrong' }, /refused SLACK_BOT_TOKEN \(invalid_auth\).*OAuth/],
  [{ appToken: 'xapp-wrong' }, /refused SLACK_APP_TOKEN \(invalid_auth\).*connections:write/],
  [{ appToken: 'xoxb-simulated' }, /refused SLACK_APP_TOKEN \(not_allowed_token_type\)/],
])('starting with %o says which token is wrong', async (wrong, message) => {
  const { slack } = edge({ ...(await simulator()).settings('socket'), ...wrong });
  await expect(slack.start({})).rejects.toThrow(message);
  expect(await slack.connected()).toBe(false);
});

test('a bot token alone is refused', () => {
  expect(() => edge({ botToken: 'xoxb-sample' })).toThrow(/SLACK_APP_TOKEN.*SLACK_SIGNING_SECRET/);
});

test.each(['socket', 'http'])('a start during an outage connects once it ends (%s)', async (transport) => {
  const sim = await simulator();
  const end = sim.outage();
  const { slack, ana } = await running({ sim, transport });
  expect(await slack.connected()).toBe(false);
  end();
  await expect
    .poll(async () => (await slack.connected()) && (transport === 'http' || sim.sockets === 1))
    .toBe(true);
  await ana.type('CTEAM', '/approvals');
  expect(ana.sees('CTEAM')).toBe('Done');
});

test.each([
  ['an HTTP 500', { kind: 'http' }],
  ['a refused token', { kind: 'error', error: 'invalid_auth' }],
])('the socket is refreshed despite %s, and serves meanwhile', async (_, fault) => {
  const { sim, ana } = await running({ transport: 'socket' });
  sim.fail({ method: 'apps.connections.open', ...fault });
  sim.refreshSockets();
  await expect.poll(() => calls(sim, 'apps.connections.open')).toHaveLength(2);
  expect((await ana.type('CTEAM', '/approvals')).ok).toBe(true);
  await expect.poll(() => sim.sockets).toBe(2);
  expect((await ana.type('CTEAM', '/approvals')).ok).toBe(true);
});

test('a dropped socket is reported, then replaced', async () => {
  const { sim, slack, ana } = await running({ transport: 'socket' });
  expect(await slack.connected()).toBe(true);
  sim.dropSockets();
  await expect.poll(() => slack.connected()).toBe(false);
  await expect.poll(() => slack.connected()).toBe(true);
  expect((await ana.type('CTEAM', '/approvals')).ok).toBe(true);
  await slack.stop();
  await expect.poll(() => sim.sockets).toBe(0);
});

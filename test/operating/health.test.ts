import { once } from 'node:events';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { AUDIT_KEY } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

const FOR_EVER = Number.POSITIVE_INFINITY;
const readiness = (world) => world.withKey('').get('/readyz');
const reports = (world, platforms) =>
  expect.poll(() => readiness(world)).toEqual({ http: 200, ok: true, database: true, ...platforms });

async function gauges(world) {
  const response = await fetch(`${world.url}/metrics`, { headers: { authorization: `Bearer ${AUDIT_KEY}` } });
  return (await response.text()).match(/^signoff_platform_up.*/gm);
}

test('an outage of a platform shows with no card due, and the process stays ready', async () => {
  const world = await startWorld({ on: PLATFORMS });
  await reports(world, { slack: true, teams: true });
  const endSlack = world.slack.outage();
  await reports(world, { slack: false, teams: true });
  expect(await gauges(world)).toEqual([
    'signoff_platform_up{platform="slack"} 0',
    'signoff_platform_up{platform="teams"} 1',
  ]);
  endSlack();
  const endTeams = world.teams.outage();
  await reports(world, { slack: true, teams: false });
  endTeams();
  await reports(world, { slack: true, teams: true });

  // The route needs no key, so it must be no way to use up the platforms' rate limits.
  const asked = world.teams.sim.log.length;
  await Promise.all(Array.from({ length: 50 }, () => readiness(world)));
  expect(world.teams.sim.log.length - asked).toBeLessThan(5);
});

test('so does a refused token, and a platform that hangs', async () => {
  const world = await startWorld({ on: PLATFORMS });
  await reports(world, { slack: true, teams: true });
  world.slack.sim.fail({ kind: 'error', error: 'token_revoked', times: FOR_EVER });
  const lift = world.teams.sim.faults.add({ stallMs: 60_000, times: FOR_EVER });
  await reports(world, { slack: false, teams: false });
  lift();
  await reports(world, { slack: false, teams: true });
  world.teams.sim.revokeBotTokens();
  world.teams.sim.faults.add({ on: 'login', status: 401, times: FOR_EVER });
  await reports(world, { slack: false, teams: false });
});

test('Slack is down while its socket is, though its API answers', async () => {
  const world = await startWorld({ slack: { transport: 'socket' } });
  await reports(world, { slack: true });
  world.slack.sim.fail({ method: 'apps.connections.open', kind: 'http', times: FOR_EVER });
  world.slack.sim.dropSockets();
  await reports(world, { slack: false });
});

test('a process that drains is not ready', async () => {
  const world = await startWorld({ on: [] });
  const { hostname, port } = new URL(world.url);
  const socket = net.connect(Number(port), hostname);
  await once(socket, 'connect');
  socket.write('GET /readyz HTTP/1.1\r\nhost: localhost\r\n');
  await readiness(world);
  const [replica] = world.replicas;
  const stopped = replica.stop();
  await expect.poll(() => replica.core.signals.draining).toBe(true);
  socket.write('connection: close\r\n\r\n');
  expect(await text(socket)).toMatch(/^HTTP\/1.1 503.*"ok":false,"database":true,"draining":true/s);
  await stopped;
});

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startTeamsSimulator } from '../../src/playground/teams/index.ts';
import { approvalCard, setup, startBot } from './setup.ts';

const NOBODY = { channels: {}, people: {} };
const logins = (teams) => teams.log.filter(({ operation }) => operation === 'login');

/** A new key and its certificate, as one text. */
const newPem = (key = 'rsa:2048') =>
  execFileSync('openssl', `req -x509 -nodes -days 2 -subj /CN=sample -keyout - -newkey ${key}`.split(' '), {
    encoding: 'utf8',
    stdio: 'pipe',
  });

async function withCertificate(pem) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-login-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const appCertificate = path.join(folder, 'bot.pem');
  if (pem) fs.writeFileSync(appCertificate, pem);
  const parts = await setup();
  const start = () => startBot(parts.teams, undefined, { appPassword: undefined, appCertificate });
  return { ...parts, appCertificate, start };
}

test('a bot with a certificate posts, takes presses, and uses a renewed file with no restart', async () => {
  const [first, second] = [newPem(), newPem()];
  const { teams, ana, billing, appCertificate, start } = await withCertificate(first);
  teams.uploadCertificate(first);
  const { edge, url } = await start();
  await edge.post(billing.id, approvalCard, 'a');
  expect((await ana.press(billing.messages[0], 'Approve', { botUrl: url })).notice).toBe('Done.');

  fs.writeFileSync(appCertificate, second);
  teams.revokeBotTokens();
  await expect(edge.post(billing.id, approvalCard, 'a')).rejects.toMatchObject({ failure: 'later' });
  expect(await edge.diagnose(NOBODY)).toEqual([expect.stringContaining('Upload the certificate')]);
  teams.uploadCertificate(second);
  await edge.post(billing.id, approvalCard, 'a');
  expect(billing.messages).toHaveLength(2);
});

const part = (pem, label) => new RegExp(`-----BEGIN ${label}-----[^-]+-----END ${label}-----\n`).exec(pem)[0];

test.each([
  ['is missing', () => undefined],
  ['has no key', () => part(newPem(), 'CERTIFICATE')],
  ['has another’s key', () => part(newPem(), 'CERTIFICATE') + part(newPem(), 'PRIVATE KEY')],
  ['has a key that is not RSA', () => newPem('ed25519')],
])('a certificate file that %s is refused by name', async (_, pem) => {
  const { edge } = await (await withCertificate(pem())).start();
  await expect(edge.requireLogin()).rejects.toThrow('Set TEAMS_APP_CERTIFICATE to a PEM file');
});

test.each([429, 500, 503])(
  'a login that meets %i is no refusal, and works as soon as that is over',
  async (status) => {
    const { teams, edge, post } = await setup();
    await post();
    teams.revokeBotTokens();
    await post().catch(() => {});
    teams.faults.add({ on: 'login', status, times: 2 });
    await edge.requireLogin();
    await expect(post()).rejects.toMatchObject({ failure: 'later', code: 'login_unavailable' });
    await post();
  },
);

// MSAL finds the host's endpoint once in a process, so these share a simulator.
describe('a managed identity', () => {
  let teams;
  /** Names the simulator as the first source that MSAL looks for and as its last, so its default is never used. */
  function start(more) {
    const { origin } = new URL(teams.settings.loginUrl);
    vi.stubEnv('IDENTITY_ENDPOINT', `${origin}/identity`);
    vi.stubEnv('IDENTITY_HEADER', 'sample');
    vi.stubEnv('AZURE_POD_IDENTITY_AUTHORITY_HOST', origin);
    return startBot(teams, undefined, { appPassword: undefined, managedIdentity: true, ...more });
  }
  beforeAll(async () => {
    teams = await startTeamsSimulator({ rateLimits: false });
  });
  afterAll(() => teams.stop());

  test('gets its token from the host, and the bot posts and takes presses', async () => {
    const ana = teams.addPerson('ana');
    const { edge, url } = await start();
    await edge.post(ana.chat.id, approvalCard, 'a');
    expect((await ana.press(ana.chat.messages[0], 'Approve', { botUrl: url })).notice).toBe('Done.');
    expect(logins(teams)).toMatchObject([{ url: expect.stringMatching(/^\/identity/) }]);
  });

  test('that the host does not have is refused with the fix', async () => {
    const { edge } = await start({ appId: '00000000-0000-4000-8000-00000000dead' });
    await expect(edge.requireLogin()).rejects.toThrow('user-assigned identity');
  });
});

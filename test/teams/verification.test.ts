import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cloudOf } from '../../src/teams/cloud.ts';
import { createTeams } from '../../src/teams/index.ts';
import { memoryStore, setup } from './setup.ts';

const OTHER = '00000000-0000-4000-8000-00000000000f';

async function refused(how) {
  const { teams, bot, ana } = await setup();
  // botbuilder prints some refusals itself.
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  const { status } = await ana.say(ana.chat, 'pause all', how({ teams, ana }));
  expect([bot.heard, bot.changes, [...bot.store.pages], [...bot.store.seen]]).toEqual([[], [], [], []]);
  expect(teams.log.filter(({ operation }) => !['keys', 'login', 'answer'].includes(operation))).toEqual([]);
  return status;
}

test.each([
  'missing',
  'garbage',
  'unsigned',
  'bad-signature',
  'unknown-key',
  'unendorsed-key',
  'expired',
  'other-audience',
  'other-issuer',
  'other-service-url',
  'emulator',
])('a token that is %s gets 401 and changes nothing', async (token) => {
  expect(await refused(() => ({ token }))).toBe(401);
});

test.each([
  ['another channel', () => ({ channelId: 'webchat' })],
  ['the App Service channel', () => ({ channelId: 'AseChannel' })],
  [
    'a service URL off the list',
    ({ teams }) => ({ serviceUrl: `http://localhost:${new URL(teams.settings.loginUrl).port}/amer/` }),
  ],
  [
    'another tenant’s chat',
    () => ({ conversation: { id: 'a:1', conversationType: 'personal', tenantId: OTHER } }),
  ],
  [
    'another tenant’s channel',
    () => ({ conversation: { id: '19:1', conversationType: 'channel', tenantId: OTHER } }),
  ],
  ['another tenant in channelData', () => ({ channelData: { tenant: { id: OTHER } } })],
  ['no tenant', () => ({ conversation: { id: 'a:1' }, channelData: {} })],
])('a well-signed activity with %s gets 403 and changes nothing', async (_, override) => {
  expect(await refused((scene) => ({ override: override(scene) }))).toBe(403);
});

test('a body that is no activity gets 400, and one over 1 MiB gets 413', async () => {
  expect(await refused(() => ({ override: { from: null } }))).toBe(400);
  expect(await refused(() => ({ override: { text: 'x'.repeat(1_100_000) } }))).toBe(413);
});

test.each([{ status: 500 }, { drop: true }])(
  'when the keys cannot be fetched (%j), Teams is told to try again',
  async (fault) => {
    const { teams, bot, ana } = await setup();
    teams.faults.add({ on: 'keys', ...fault });
    const first = await ana.say(ana.chat, 'help');
    expect([first.status, bot.heard]).toEqual([503, []]);
    expect((await first.redeliver()).status).toBe(200);
  },
);

test('the text of an error never goes out in the response', async () => {
  const { bot, ana } = await setup();
  bot.store.write = () => Promise.reject(new Error('postgres://secret'));
  expect(await ana.say(ana.chat, 'help')).toMatchObject({ status: 503, body: '' });
});

test.each(['appId', 'appPassword', 'tenantId'])('an empty %s refuses to start', (name) => {
  const settings = { appId: 'a', appPassword: 'b', tenantId: 'c', [name]: ' ' };
  const log = pino({ enabled: false });
  expect(() => createTeams({ settings, store: memoryStore(), log })).toThrow('Teams needs all of');
});

test('by default only Microsoft’s own host, over HTTPS, is a service URL', () => {
  const { trusts } = cloudOf({ appId: 'a', appPassword: 'b', tenantId: 'c' });
  const urls = [
    'https://smba.trafficmanager.net/emea/',
    'http://smba.trafficmanager.net/emea/',
    'https://smba.trafficmanager.net:8443/',
    'https://smba.trafficmanager.net@example.com/',
    'https://other.trafficmanager.net/',
    '',
  ];
  expect(urls.filter(trusts)).toEqual([urls[0]]);
});

test('a US government login host brings that cloud’s issuer and keys', () => {
  expect(
    cloudOf({ appId: 'a', appPassword: 'b', tenantId: 'c', loginUrl: 'https://login.microsoftonline.us/' }),
  ).toMatchObject({
    loginUrl: 'https://login.microsoftonline.us/c',
    authority: 'https://api.botframework.us',
    openIdUrl: 'https://login.botframework.azure.us/v1/.well-known/openidconfiguration',
  });
});

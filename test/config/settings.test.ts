import { expect, onTestFinished, test, vi } from 'vitest';
import { loadEnv, readSettings } from '../../src/config/settings.ts';
import { folderWith, problemsOf } from './support.ts';

const envOf = (text) => loadEnv(folderWith({ '.env': text }));
const TEAMS = { TEAMS_APP_ID: 'app', TEAMS_APP_PASSWORD: 'teams-password', TEAMS_TENANT_ID: 'tenant' };

test('the environment wins over .env, and is not changed by it', () => {
  vi.stubEnv('SAMPLE_A', 'process');
  onTestFinished(() => void vi.unstubAllEnvs());
  const env = envOf('\ufeffSAMPLE_B = "b#1" # note\r\n\r\nexport SAMPLE_A=file\r\nSAMPLE_C="one\r\ntwo"\r\n');
  expect(env).toMatchObject({ SAMPLE_A: 'process', SAMPLE_B: 'b#1', SAMPLE_C: 'one\ntwo' });
  expect(process.env.SAMPLE_B).toBeUndefined();
  expect(loadEnv(folderWith()).SAMPLE_A).toBe('process');
});

test.each([
  ['A=1\nB 2', '.env:2:1 write each setting as NAME=value'],
  ['A=pass#word', '.env:1:1 A: put a value that holds # in quotes'],
  ['A=“x”', '.env:1:1 A: use straight quotes, not curly ones'],
  ['A="x', '.env:1:1 A: the quote is not closed'],
  ['A_KEY=${B}', expect.stringContaining('variables are not expanded here')],
  ['A=1\nA=', '.env:2:1 A is set twice; remove one'],
])('%j in .env is refused, not misread', (text, problem) => {
  expect(problemsOf(() => envOf(text))).toEqual([problem]);
});

test('empty values count as unset', () => {
  expect(readSettings({ PORT: '', DATABASE_URL: ' ', SLACK_BOT_TOKEN: '', TEAMS_APP_ID: '' })).toEqual({
    configPath: 'signoff.yaml',
    dataDir: '.signoff',
    host: '127.0.0.1',
    port: 3000,
    logLevel: 'info',
    secrets: [],
  });
});

test('both platforms are read, and every secret is listed', () => {
  const settings = readSettings({
    ...TEAMS,
    TEAMS_SERVICE_HOSTS: 'a.example.com, 127.0.0.1:4000',
    SLACK_BOT_TOKEN: 'xoxb-sample ',
    SLACK_APP_TOKEN: 'xapp-sample',
    DATABASE_URL: 'postgres://signoff:p%40ss+word@127.0.0.1/signoff',
    PORT: '0',
  });
  expect(settings.port).toBe(0);
  expect(settings.slack).toEqual({ botToken: 'xoxb-sample', appToken: 'xapp-sample' });
  expect(settings.teams.serviceHosts).toEqual(['a.example.com', '127.0.0.1:4000']);
  expect(settings.secrets.sort()).toEqual(['p@ss+word', 'teams-password', 'xapp-sample', 'xoxb-sample']);
});

test.each([
  [{ TEAMS_APP_CERTIFICATE: 'bot.pem' }, { appCertificate: 'bot.pem', managedIdentity: false }],
  [{ TEAMS_MANAGED_IDENTITY: 'True' }, { managedIdentity: true }],
])('%j stands in for the Teams password', (env, login) => {
  expect(readSettings({ ...TEAMS, TEAMS_APP_PASSWORD: '', ...env }).teams).toMatchObject(login);
});

test.each([
  [{ SLACK_BOT_TOKEN: 'xoxb-1' }, 'SLACK_APP_TOKEN (for Socket Mode) or SLACK_SIGNING_SECRET'],
  [{ SLACK_APP_TOKEN: 'xapp-1' }, 'needs SLACK_BOT_TOKEN'],
  [{ SLACK_BOT_TOKEN: 'xoxb-1', SLACK_APP_TOKEN: 'xoxb-1' }, 'starts with xapp-'],
  [{ ...TEAMS, TEAMS_TENANT_ID: '' }, 'Teams needs TEAMS_TENANT_ID'],
  [{ ...TEAMS, TEAMS_LOGIN_URL: 'http://example.com' }, 'TEAMS_LOGIN_URL: use https://'],
  [{ ...TEAMS, TEAMS_APP_PASSWORD: '' }, 'exactly one of TEAMS_APP_PASSWORD'],
  [{ ...TEAMS, TEAMS_APP_CERTIFICATE: 'bot.pem' }, 'exactly one of TEAMS_APP_PASSWORD'],
  [{ ...TEAMS, TEAMS_MANAGED_IDENTITY: 'yes' }, 'must be true or false'],
  [{ PORT: '80a' }, 'PORT must be a number'],
  [{ SIGNOFF_LOG_LEVEL: 'loud' }, 'SIGNOFF_LOG_LEVEL must be one of'],
  [{ DATABASE_URL: 'mysql://x' }, 'postgres://'],
  [{ SIGNOFF_ADMIN_KEY: 'same', SIGNOFF_AUDIT_KEY: 'same' }, 'must differ'],
])('%j is refused', (env, message) => {
  expect(problemsOf(() => readSettings(env))).toEqual([expect.stringContaining(message)]);
});

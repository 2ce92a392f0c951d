import { rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../config/support.ts';
import { PLATFORMS, until } from '../support/world.ts';
import { everyRow, issueTokens, SMALL, startPayments, TOKEN } from './provider.ts';

const NEW_TOKEN = 'sample-renewed-token-81be33d0';
const CLIENT_SECRET = 'sample-client-secret-5c1d77aa';
const fromFile = (file) => () => ({ credentials: { payments: { env: undefined, file } } });

async function startOAuth(settings) {
  const world = await startPayments({
    env: { CLIENT_SECRET, REFRESH: 'sample-refresh-token-0', SIGNOFF_LOG_LEVEL: 'trace' },
    config: (url) => {
      const oauth = {
        token_url: `${url}/oauth/token`,
        client_id: 'signoff',
        client_secret: '${CLIENT_SECRET}',
        ...settings,
      };
      return { credentials: { payments: { env: undefined, oauth, revoke_url: `${url}/oauth/revoke` } } };
    },
  });
  const { provider } = world;
  issueTokens(provider);
  const formsTo = (route) =>
    provider.sentTo(route).map(({ body }) => Object.fromEntries(new URLSearchParams(body)));
  return Object.assign(world, { formsTo });
}

describe.each(PLATFORMS)('on %s', (on) => {
  test('a login that expires mid-task blocks the task, and its owner is told once', async () => {
    const world = await startPayments({ on });
    const { biller, chat, provider, run } = world;
    const task = await biller.startTask();
    expect(await run(task.within)).toMatchObject({ state: 'completed' });

    provider.tokens.clear();
    for (const fields of [{}, task.within])
      expect(await run(fields)).toMatchObject({
        state: 'failed',
        state_reason: expect.stringContaining('expired'),
      });
    expect(await biller.get(task.path)).toMatchObject({ state: 'paused' });
    expect(await run(task.within)).toMatchObject({ http: 409, code: 'paused' });
    expect((await chat.as('ana').type('billing', 'agent-status')).text).toContain('Blocked');
    const card = await chat.card('@ben', 'The login of payments has expired');
    await world.settled();
    expect(chat.cards('@ben')).toHaveLength(1);

    provider.tokens.add(TOKEN);
    await chat.as('ben').click(card, 'Try again');
    await chat.card('@ben', 'no longer held');
    expect(await run(task.within)).toMatchObject({ state: 'completed' });
    expect(provider.effects).toHaveLength(2);
  });
});

test('a file is read at each use, and a new secret in it unblocks the task', async () => {
  const file = `${folderWith({ token: `\uFEFF${TOKEN}\r\n` })}/token`;
  const world = await startPayments({ config: fromFile(file) });
  const { biller, provider, run } = world;
  const task = await biller.startTask();
  expect(await run(task.within)).toMatchObject({ state: 'completed' });

  provider.tokens = new Set([NEW_TOKEN]);
  await run(task.within);
  await world.advance(0);
  expect(await biller.get(task.path)).toMatchObject({ state: 'paused' });
  writeFileSync(file, NEW_TOKEN);
  await world.advance(0);
  await until(async () => expect(await biller.get(task.path)).toMatchObject({ state: 'running' }));
  provider.on['POST /refunds'] = ({ headers }) => [200, headers.authorization];
  expect((await run(task.within)).result.evidence.body).toBe('Bearer [secret]');

  const sent = provider.requests.length;
  rmSync(file);
  expect(await run()).toMatchObject({
    state: 'failed',
    state_reason: expect.stringContaining('file is missing'),
  });
  expect(provider.requests).toHaveLength(sent);
});

test('client credentials are exchanged once, and again when the token is old or refused', async () => {
  const world = await startOAuth({ scope: 'refunds', client_auth: 'basic' });
  const { formsTo, provider, run } = world;
  await Promise.all([1, 2, 3].map((amount) => run({ args: { ...SMALL, amount } })));
  expect(formsTo('POST /oauth/token')).toEqual([{ grant_type: 'client_credentials', scope: 'refunds' }]);
  expect(provider.sentTo('POST /oauth/token')[0].headers.authorization).toMatch(/^Basic /);
  await world.advance(560_000);
  await run();
  provider.tokens.clear();
  await run();
  expect(formsTo('POST /oauth/token')).toHaveLength(3);
  expect(provider.effects).toHaveLength(5);

  await world.admin.post('/admin/commands', { command: 'credential-revoke', target: 'payments' });
  await world.chat.card('@ben', 'The client secret still works at its provider');
});

test('a rotated refresh token is shared by replicas, outlives a restart and is nowhere in the clear', async () => {
  const world = await startOAuth({ refresh_token: '${REFRESH}' });
  const { formsTo, provider, run } = world;
  const other =
    world.database.kind === 'postgres' ? world.agent('biller', await world.addReplica()) : undefined;
  await Promise.all([run(), run({ args: { ...SMALL, amount: 1 } }, other)]);
  await world.restart();
  provider.tokens.clear();
  provider.on['POST /refunds'] = () => [200, ['sample-refresh-token-2', 'sample-access-token-2']];
  expect((await run()).result.evidence.body).toEqual(['[secret]', '[secret]']);
  expect(formsTo('POST /oauth/token').map((form) => form.refresh_token)).toEqual([
    'sample-refresh-token-0',
    'sample-refresh-token-1',
  ]);
  expect(JSON.stringify(world.logs) + (await everyRow(world))).not.toMatch(/sample-(refresh|access|client)/);

  await world.admin.post('/admin/commands', { command: 'credential-revoke', target: 'payments' });
  await world.chat.card('@ben', 'the provider has revoked the token too');
  expect(formsTo('POST /oauth/revoke').map(({ token }) => token)).toEqual([
    'sample-refresh-token-2',
    'sample-access-token-2',
  ]);
});

test('a refused refresh token is an expired login, and an outage of the token endpoint is not', async () => {
  const world = await startOAuth({ refresh_token: '${REFRESH}' });
  const { biller, chat, provider, run } = world;
  const task = await biller.startTask();
  provider.on['POST /oauth/token'] = () => [503, 'down'];
  expect(await run(task.within)).toMatchObject({
    state: 'failed',
    state_reason: expect.stringContaining('503'),
  });
  expect(await biller.get(task.path)).toMatchObject({ state: 'running' });

  provider.on['POST /oauth/token'] = ({ body }) => [400, { error: 'invalid_grant', error_description: body }];
  expect(await run(task.within)).toMatchObject({ state: 'failed' });
  expect(await biller.get(task.path)).toMatchObject({ state: 'paused' });
  await chat.card('@ben', 'has expired');
  expect(provider.sentTo('POST /refunds')).toEqual([]);
  expect(JSON.stringify(world.logs) + (await everyRow(world))).not.toMatch(/sample-(refresh|client)/);
});

test('a login works with the answers that Slack, GitHub and Google give', async () => {
  const world = await startOAuth({
    refresh_token: '${REFRESH}',
    client_id: 'a-1.apps_x',
    client_auth: 'basic',
  });
  const { formsTo, provider, run } = world;
  const answers = [
    {
      ok: true,
      token_type: 'bot',
      expires_in: 43_200,
      refresh_token: 'sample-refresh-slack',
      enterprise: null,
    },
    { token_type: 'bearer', expires_in: '28800', scope: '', refresh_token: 'sample-refresh-github' },
    { token_type: 'Bearer', expires_in: 3_599, id_token: 'a.b.c' },
    { expires_in: null, refresh_token: null, scope: ['a'] },
  ];
  for (const [index, answer] of answers.entries()) {
    const access_token = `sample-access-token-${index}`;
    provider.tokens = new Set([access_token]);
    provider.on['POST /oauth/token'] = () => [200, { ...answer, access_token }];
    expect(await run()).toMatchObject({ state: 'completed' });
  }
  expect(formsTo('POST /oauth/token').map((form) => form.refresh_token)).toEqual(
    ['token-0', 'slack', 'github', 'github'].map((end) => `sample-refresh-${end}`),
  );
  const [{ headers }] = provider.sentTo('POST /oauth/token');
  expect(headers.authorization).toBe(`Basic ${btoa(`a-1.apps_x:${CLIENT_SECRET}`)}`);

  provider.tokens.clear();
  for (const [error, reason] of [
    ['internal_error', 'answered 200 (internal_error)'],
    ['invalid_refresh_token', 'has expired'],
    ['bad_refresh_token', 'has expired'],
  ]) {
    provider.on['POST /oauth/token'] = () => [200, { ok: false, error }];
    expect((await run()).state_reason).toContain(reason);
  }

  provider.on['POST /oauth/revoke'] = () => [200, { ok: false, error: 'invalid_arguments' }];
  await world.admin.post('/admin/commands', { command: 'credential-revoke', target: 'payments' });
  await world.chat.card('@ben', 'invalid_arguments');
});

import { createHmac, randomUUID } from 'node:crypto';
import { sign as signAsGitHub } from '@octokit/webhooks-methods';
import { verifySlackRequest } from '@slack/bolt';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { SECRET, startAt, tracker } from './support.ts';

const NEXT = `whsec_${btoa('the next sample signing secret')}`;
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const hmac = (secret, text, encoding = 'hex', algorithm = 'sha256') =>
  createHmac(algorithm, secret).update(text).digest(encoding);
const seconds = (offset = 0) => Math.floor(Date.now() / 1_000) + offset;

/** Each kind's `signature` setting, and the headers with which it sends a body under these secrets. */
const SENDERS = {
  svix: {
    signature: 'standard',
    sign: (body, secrets, at) => ({
      'svix-id': `msg_${JSON.parse(body).id}`,
      'svix-timestamp': at,
      'svix-signature': secrets
        .map((secret) => new Webhook(secret).sign(`msg_${JSON.parse(body).id}`, new Date(at * 1_000), body))
        .join(' '),
    }),
  },
  github: {
    signature: 'github',
    sign: async (body, [secret]) => ({
      'x-github-delivery': randomUUID(),
      'x-hub-signature-256': await signAsGitHub(secret, body),
    }),
  },
  stripe: {
    signature: 'stripe',
    sign: (body, secrets, at) => ({
      'stripe-signature': `t=${at},${secrets.map((secret) => `v1=${hmac(secret, `${at}.${body}`)}`)},v0=00`,
    }),
  },
  slack: {
    signature: 'slack',
    sign: (body, [secret], at) => ({
      'x-slack-request-timestamp': at,
      'x-slack-signature': `v0=${hmac(secret, `v0:${at}:${body}`)}`,
    }),
  },
  shop: {
    signature: { header: 'X-Shop-Hmac', encoding: 'base64' },
    sign: (body, [secret]) => ({ 'x-shop-hmac': hmac(secret, body, 'base64') }),
  },
  padded: {
    signature: { header: 'X-Signature', encoding: 'base64url' },
    sign: (body, [secret]) => ({ 'x-signature': `${hmac(secret, body, 'base64url')}=` }),
  },
  pager: {
    signature: { header: 'x-pager-signature', encoding: 'hex', algorithm: 'sha512' },
    sign: (body, secrets) => ({
      'x-pager-signature': secrets
        .map((secret) => `v1=${hmac(secret, body, 'hex', 'sha512').toUpperCase()}`)
        .join(', '),
    }),
  },
};

async function listeningTo(kind, source = {}, trigger = {}) {
  const { signature, sign } = SENDERS[kind];
  const config = (more) =>
    tracker({ signature, id: undefined, version: undefined, ...source, ...more }, trigger);
  const world = await startAt({ config: config(), env: { NEXT_SECRET: NEXT } });
  async function send(
    event,
    { secrets = [SECRET], at = seconds(), headers = {}, sent = (body) => body } = {},
  ) {
    const body = typeof event === 'string' ? event : JSON.stringify(event);
    const response = await fetch(`${world.url}/v1/events/tracker`, {
      method: 'POST',
      headers: { ...(await sign(body, secrets, at)), ...headers },
      body: sent(body),
    });
    const answer = await response.json();
    return {
      ...answer,
      http: response.status,
      outcome: answer.triggers?.[0]?.outcome,
      headers: response.headers,
    };
  }
  const inputs = async () => (await world.biller.get('/v1/tasks')).tasks.map(({ intent }) => intent.input);
  return { world, send, inputs, reload: (more) => world.reload(config(more)) };
}

test.each(Object.keys(SENDERS))(
  'an event from %s starts one task, through a change of secret',
  async (kind) => {
    const { world, send, reload } = await listeningTo(kind);
    const event = (id) => ({ id, event_id: id, title: 'Grüße 👋' });
    expect(await send(event('a'))).toMatchObject({ http: 200, outcome: 'started' });
    expect((await send(event('a'), { at: seconds(-60) })).outcome).toBe('duplicate');

    const unsigned = { http: 401, detail: expect.stringContaining('secret and signature') };
    expect(await send(event('b'), { secrets: [NEXT] })).toMatchObject(unsigned);
    expect(await send(event('b'), { sent: (body) => `${body} ` })).toMatchObject(unsigned);
    expect(await world.biller.post('/v1/events/tracker', event('b'))).toMatchObject(unsigned);

    await reload({ secret: ['${NEXT_SECRET}', '${TRACKER_SECRET}'] });
    expect((await send(event('b'), { secrets: [NEXT] })).outcome).toBe('started');
    expect((await send({ ...event('c'), title: NEXT })).outcome).toBe('started');
    expect((await send(event('a'), { secrets: [NEXT] })).outcome).toBe('duplicate');
    expect(JSON.stringify(await world.sql('select * from tasks'))).not.toContain(NEXT);
    await reload({ secret: '${NEXT_SECRET}' });
    expect(await send(event('d'))).toMatchObject(unsigned);
    if (['svix', 'stripe', 'pager'].includes(kind))
      expect((await send(event('d'), { secrets: [SECRET, NEXT] })).outcome).toBe('started');
  },
);

test.each([
  ['svix', 'msg_evt_1'],
  ['stripe', 'evt_1'],
  ['slack', 'Ev1'],
])('%s names its events, and signs a time that must be near', async (kind, slot) => {
  const { world, send } = await listeningTo(kind);
  const event = { id: 'evt_1', event_id: 'Ev1', pending_webhooks: 2 };
  for (const at of [seconds(-330), seconds(330)])
    expect(await send(event, { at })).toMatchObject({ http: 401, detail: expect.stringContaining('clocks') });
  expect((await send(event)).outcome).toBe('started');
  expect((await send({ ...event, pending_webhooks: 1 })).outcome).toBe('duplicate');
  expect(await world.slots('triage')).toEqual([slot]);
});

test('an id of any length tells two events with the same body apart', async () => {
  const { world } = await listeningTo('svix');
  const outcomes = [];
  for (const last of 'aba') outcomes.push((await world.send({}, { id: last.padStart(300, 'x') })).outcome);
  expect(outcomes).toEqual(['started', 'started', 'duplicate']);
});

test('GitHub’s ping starts nothing, its forms are read, and a replay under another delivery id is a duplicate', async () => {
  const when = '!("x-github-event" in headers) || headers["x-github-event"] == "issues"';
  const { world, send, inputs } = await listeningTo('github', {}, { when });
  expect(await send({ zen: 'Keep it logically awesome.', hook_id: 1 })).toMatchObject({
    http: 200,
    triggers: [],
  });
  expect((await send({ ref: 'main' }, { headers: { 'x-github-event': 'push' } })).outcome).toBe('filtered');

  const payload = '{"action":"opened","id":4611686018427387905,"title":"1 + 1 & 100% größer"}';
  const form = String(new URLSearchParams({ payload }));
  const headers = { ...FORM, 'x-github-event': 'issues' };
  expect((await send(form, { headers: { ...headers, 'x-github-delivery': 'first' } })).outcome).toBe(
    'started',
  );
  expect((await send(form, { headers })).outcome).toBe('duplicate');
  expect((await send(form)).http).toBe(400);
  expect(await world.slots('triage')).toEqual(['first']);
  expect(await inputs()).toEqual([
    { action: 'opened', id: '4611686018427387905', title: '1 + 1 & 100% größer' },
  ]);

  const sha1 = { 'x-hub-signature-256': '', 'x-hub-signature': `sha1=${hmac(SECRET, '{}', 'hex', 'sha1')}` };
  expect((await send({}, { headers: sha1 })).http).toBe(401);
});

test('Slack’s URL verification is answered, and its token goes to no agent', async () => {
  const { send, inputs } = await listeningTo('slack');
  const verification = { type: 'url_verification', token: 'sample-token', challenge: 'sample-challenge' };
  expect(await send(verification)).toMatchObject({ http: 200, challenge: 'sample-challenge' });
  expect(await send(verification, { secrets: [NEXT] })).not.toHaveProperty('challenge');
  expect(await send({ type: 'app_rate_limited' })).toMatchObject({ http: 200, triggers: [] });
  await send({ type: 'event_callback', token: 'sample-token', event_id: 'Ev1' });
  expect(await inputs()).toEqual([{ type: 'event_callback', event_id: 'Ev1' }]);

  const headers = SENDERS.slack.sign('{}', [SECRET], seconds());
  expect(() => verifySlackRequest({ signingSecret: SECRET, body: '{}', headers })).not.toThrow();
});

test('Stripe’s ping and a Standard Webhooks challenge start nothing', async () => {
  const { world, send, reload } = await listeningTo('svix');
  const { headers } = await send({ id: 1 }, { headers: { 'webhook-challenge': 'c2FtcGxl' } });
  new Webhook(SECRET).verifyEndpointVerificationResponse(
    'c2FtcGxl',
    headers.get('webhook-challenge-response'),
  );

  await reload({ signature: 'stripe' });
  const ping = JSON.stringify({ id: 'evt_1', type: 'v2.core.event_destination.ping' });
  expect((await send(ping, { headers: SENDERS.stripe.sign(ping, [SECRET], seconds()) })).http).toBe(200);
  expect(await world.runs('triage')).toEqual([]);
});

test('a form’s fields are the event, and JSON under a form’s type is still JSON', async () => {
  const { send, inputs } = await listeningTo('shop', { id: '/id' });
  for (const body of ['id=1&tag=a&tag=b+c', '{"id": 2, "query": "a=b"}', '\ufeff {"id": 3, "query": "a=b"}'])
    expect((await send(body, { headers: FORM })).outcome).toBe('started');
  expect(await inputs()).toEqual(
    expect.arrayContaining([
      { id: '1', tag: ['a', 'b c'] },
      { id: 2, query: 'a=b' },
    ]),
  );
});

test('an event is not lost for a NUL or half an emoji, and the rest of its text stays as it is', async () => {
  const { send, inputs } = await listeningTo('shop');
  await send(String.raw`{"cut": "ü \ud83d", "odd": "\u0000\uDC4B", "kept": "\ud83d\udc4b \\u0000 👋"}`);
  await send('text=%C3%BC%00', { headers: FORM });
  expect(await inputs()).toEqual(
    expect.arrayContaining([
      { cut: 'ü \ufffd', odd: '\ufffd\ufffd', kept: '👋 \\u0000 👋' },
      { text: 'ü\ufffd' },
    ]),
  );
});

test('versions are ordered exactly, in each sender’s own form', async () => {
  const { send } = await listeningTo('shop', { id: '/id', version: '/version' }, { edited: 'start' });
  const times = [
    '2030-01-07',
    '2030-01-07T09:00:00.000+0100',
    '2030-01-07 08:00:01 UTC',
    '2030-01-07 03:00:02 -0500',
    '2030/01/07 09:00:03 +0100',
    'Mon, 07 Jan 2030 08:00:04 +0000',
    '20300107T080005Z',
    '2030-01-07 13:30:06.5+05:30',
    '2030-01-07 09:00:06.500001+01',
    '2030-01-07T08:00:06.500001001',
    '2030-01-07 08:00:07 +0000 UTC',
    '2030-01-07t08:01z',
  ];
  const numbers = ['-1', '0.3', '"0.31"', '2', '"1893999999.000199"', '"1893999999.0002"'];
  const long = ['9007199254740992', '9007199254740993', '"18446744073709551614"', '18446744073709551615'];
  for (const [id, versions] of [times.map((time) => `"${time}"`), [...numbers, ...long]].entries()) {
    const outcomeOf = async (version) => (await send(`{"id": ${id}, "version": ${version}}`)).outcome;
    for (const [at, version] of versions.entries()) {
      expect(await outcomeOf(version), version).toBe('started');
      expect(await outcomeOf(version), version).toBe('duplicate');
      if (at > 0) expect(await outcomeOf(versions[at - 1]), version).toBe('outdated');
    }
  }
  for (const version of ['07/01/2030', '2030-13-01', '2030-01-07 09:00:00 CET', 'v2', true])
    expect(await send({ id: 3, version })).toMatchObject({
      http: 400,
      detail: expect.stringContaining('/version'),
    });
});

test.each([
  [{ signature: 'GitHub' }, {}, 'signature: must be standard or github or stripe or slack'],
  [{ signature: { header: 'X-Signature' } }, {}, 'signature.encoding: is required'],
  [{ signature: 'github' }, { TRACKER_SECRET: ' ' }, 'TRACKER_SECRET is blank'],
  [
    { secret: ['${TRACKER_SECRET}', '${PLAIN}'] },
    { PLAIN: 'a plain secret' },
    'for another kind of sender, set signature:',
  ],
  [{ secret: ['${TRACKER_SECRET}', 'a plain secret'] }, {}, 'a secret stays out of this file'],
])('the source %j is a config error', async (source, env, problem) => {
  await expect(startAt({ config: tracker(source), env })).rejects.toThrow(problem);
});

import { expect, onTestFinished, test } from 'vitest';
import { readAnswer } from '../../src/playground/teams/answers.ts';
import { startTeamsSimulator } from '../../src/playground/teams/index.ts';
import { readCard } from '../../src/playground/teams/reading.ts';
import { setup } from './setup.ts';

const card = (...body) => ({
  type: 'message',
  attachments: [
    {
      contentType: 'application/vnd.microsoft.card.adaptive',
      content: { type: 'AdaptiveCard', version: '1.5', body },
    },
  ],
});
const hello = { type: 'message', text: 'hello' };

async function connect(options = {}) {
  const teams = await startTeamsSimulator(options);
  onTestFinished(() => teams.stop());
  const { appId, appPassword, tenantId, loginUrl, serviceHosts } = teams.settings;
  const form = {
    grant_type: 'client_credentials',
    client_id: appId,
    client_secret: appPassword,
    scope: 'https://api.botframework.com/.default',
  };
  const login = await fetch(`${loginUrl}/${tenantId}/oauth2/v2.0/token`, {
    method: 'POST',
    body: new URLSearchParams(form),
  });
  const { access_token } = await login.json();
  const channel = teams.addChannel('billing');
  const post = (activity, token = access_token) =>
    fetch(`http://${serviceHosts[0]}/amer/v3/conversations/${channel.id}/activities`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(activity),
    });
  return { teams, channel, post };
}

test.each([
  ['text beside a card', { ...card(), text: 'hello' }, 400],
  ['a misspelt property', card({ type: 'TextBlock', text: 'a', warp: true }), 400],
  ['a missing text', card({ type: 'TextBlock' }), 400],
  ['an unknown element', card({ type: 'CodeBlock' }), 400],
  ['two inputs with one id', card({ type: 'Input.Text', id: 'a' }, { type: 'Input.Text', id: 'a' }), 400],
  ['over 100 KB of UTF-16', { type: 'message', text: 'x'.repeat(52_000) }, 413],
])('a message with %s is refused, and still logged', async (_, activity, status) => {
  const { teams, channel, post } = await connect();
  expect((await post(activity)).status).toBe(status);
  expect(channel.messages).toEqual([]);
  expect(teams.log.at(-1)).toMatchObject({
    conversation: channel.id,
    body: JSON.stringify(activity),
    status,
  });
});

test('a token that it did not grant is refused', async () => {
  const { post } = await connect();
  expect((await post(hello, 'made-up')).status).toBe(401);
});

test('a burst of sends is throttled with Retry-After, unless limits are off', async () => {
  const { teams, post } = await connect();
  const burst = async () =>
    (await Promise.all(Array.from({ length: 30 }, () => post(hello)))).filter(({ ok }) => !ok);
  const [throttled] = await burst();
  expect([throttled.status, Number(throttled.headers.get('retry-after')) > 0]).toEqual([429, true]);
  teams.setRateLimits(false);
  expect(await burst()).toEqual([]);
});

test('a dropped request takes effect only if the fault says so, and subscribers hear of it', async () => {
  const { teams, post } = await connect({ log: false });
  const changes = [];
  teams.onChange(({ type }) => changes.push(type));
  teams.faults.add({ drop: true });
  teams.faults.add({ drop: true, applied: true });
  await expect(post(hello)).rejects.toThrow();
  expect(changes).toEqual([]);
  await expect(post(hello)).rejects.toThrow();
  expect([changes, teams.log]).toEqual([['posted'], []]);
});

test('an outage lasts until it is lifted', async () => {
  const { teams, post } = await connect();
  const lift = teams.faults.outage();
  expect([(await post(hello)).status, (await post(hello)).status]).toEqual([503, 503]);
  lift();
  expect((await post(hello)).status).toBe(201);
});

test('it reports the Markdown, links and templates that a careless card would fire', async () => {
  const { channel, post } = await connect();
  const template = '{{DATE(2030-01-02T03:04:05Z)}}';
  await post(
    card(
      { type: 'FactSet', facts: [{ title: 'a', value: '**b** [c](https://example.com)' }] },
      { type: 'RichTextBlock', inlines: [{ type: 'TextRun', text: `**d** ${template}` }] },
    ),
  );
  expect(channel.messages[0].seen.live).toEqual({
    markdown: ['*b*', `**d** ${template}`],
    links: ['[c](https://example.com)'],
    templates: [template],
    mentions: [],
  });
});

test.each([
  ['echo hi[](; rm -rf /srv)', 'echo hi'],
  ['pkg/__init__.py snake_case_name', 'pkg/init.py snake_case_name'],
  ['rm -rf /srv/*/cache/*', 'rm -rf /srv//cache/'],
  ['grep a\\*', 'grep a*'],
  ['(a)- b', '(a)\n• b'],
  ['a &amp;amp; b', 'a & b'],
  ['if a:\n\tb  c', 'if a:\nb c'],
])('a run of %j is drawn as %j, as the least literal client does', (text, drawn) => {
  expect(readCard({ body: [{ type: 'RichTextBlock', inlines: [{ text }] }] }).text).toBe(drawn);
});

test.each([
  [0, ''],
  [400, '{}'],
  [200, ''],
  [200, '{"statusCode":200,"type":"application/vnd.microsoft.adaptive.card","value":{}}'],
])('the answer %i %s to a press shows an error', (status, body) => {
  expect(readAnswer({ status, body, activity: { name: 'adaptiveCard/action' } }).error).toBeTruthy();
});

test('it sends an activity again after a 5xx when asked to', async () => {
  const { teams, bot, ana } = await setup();
  teams.faults.add({ on: 'keys', status: 500 });
  expect((await ana.say(ana.chat, 'help', { retries: 1 })).status).toBe(200);
  expect(bot.heard).toHaveLength(1);
});

test('a person cannot press what is not there, or see where they are not', async () => {
  const { teams, ana, billing, post } = await setup();
  const shown = await post();
  const cat = teams.addPerson('cat');
  expect(() => ana.press(shown, 'Merge')).toThrow('no button "Merge"');
  expect(() => cat.press(shown, 'Approve')).toThrow('cat is not in billing');
  expect(cat.sees(billing)).toBe('');
});

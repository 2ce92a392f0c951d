import { once } from 'node:events';
import { createServer } from 'node:net';
import { WebClient } from '@slack/web-api';
import { createEmulator } from 'emulate';
import { expect, onTestFinished, test } from 'vitest';
import { renderHome, renderModal } from '../../src/slack/render.ts';
import { SCOPES } from '../../src/slack/wiring.ts';
import { CARD, DIALOG, edge, says } from './harness.ts';

const GENERAL = 'C000000001';
const botToken = 'xoxb-sample';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A Slack written by others, which grants only the manifest's scopes. */
async function setUp() {
  const port = await freePort();
  const token = { token: botToken, type: 'bot', bot_id: 'B000000001', scopes: Object.keys(SCOPES) };
  const seed = { slack: { strict_scopes: true, users: [{ name: 'ana' }], tokens: [token] } };
  const emulator = await createEmulator({ service: 'slack', port, seed });
  onTestFinished(() => emulator.close());
  const apiUrl = `http://127.0.0.1:${port}/api/`;
  const web = new WebClient(botToken, { slackApiUrl: apiUrl, retryConfig: { retries: 0 } });
  const ana = (await web.users.list({})).members.find(({ name }) => name === 'ana').id;
  return { web, ana, ...edge({ botToken, signingSecret: 'sample', apiUrl }) };
}

test('a card is posted, found and edited, in a channel and by direct message', async () => {
  const { slack, web, ana } = await setUp();
  for (const channel of [GENERAL, await slack.directConversation(ana)]) {
    const id = await slack.post(channel, CARD, 'first');
    await slack.post(channel, CARD, 'second');
    await slack.update(channel, id, says('Completed'));
    expect(await slack.find(channel, 'first', Date.now())).toBe(id);
    expect(await slack.find(channel, 'third', Date.now())).toBeUndefined();
    const { messages } = await web.conversations.history({ channel });
    expect(JSON.stringify(messages.find(({ ts }) => ts === id).blocks)).toContain('Completed');
  }
});

test('its refusals are understood', async () => {
  const { slack } = await setUp();
  await expect(slack.post('CNONE', CARD, 'key')).rejects.toMatchObject({ failure: 'refused' });
  await expect(slack.update(GENERAL, '1.000001', CARD)).rejects.toMatchObject({ failure: 'gone' });
});

test('audiences and people are looked up', async () => {
  const { slack, ana } = await setUp();
  expect([await slack.readers(GENERAL), await slack.readers('CNONE')]).toEqual(['members', 'unknown']);
  expect([await slack.isMember(GENERAL, 'U000000001'), await slack.isMember(GENERAL, ana)]).toEqual([
    true,
    false,
  ]);
  const people = { ana: { slack: ana }, typo: { slack: 'UNOBODY' } };
  const problems = await slack.diagnose({ people, groups: {}, channels: { general: { slack: GENERAL } } });
  expect(problems).toEqual([expect.stringContaining('does not know typo')]);
});

test('Home and dialogs are accepted as drawn', async () => {
  const { web, ana } = await setUp();
  const home = await web.views.publish({ user_id: ana, view: renderHome(CARD) });
  expect(home.view.type).toBe('home');
  const { trigger_id } = await web.apiCall('views.generateTriggerId', { user_id: ana });
  const { view } = await web.views.open({ trigger_id, view: renderModal(DIALOG, 'conversation') });
  expect(view.private_metadata).toBe(DIALOG.submit.action);
  const updated = await web.views.update({
    view_id: view.id,
    view: renderModal(says('Done'), 'conversation'),
  });
  expect(updated.view.id).toBe(view.id);
});

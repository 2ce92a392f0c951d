import { expect, test } from 'vitest';
import { approvalCard, setup, startBot, view } from './setup.ts';

const calls = (teams, wanted) => teams.log.filter(({ operation }) => operation === wanted);
const notInstalled = { failure: 'refused', code: 'app_not_installed' };

test('a card is posted and edited in place, with one login', async () => {
  const { teams, edge, billing } = await setup();
  const [id] = await Promise.all([edge.post(billing.id, approvalCard, 'a'), edge.readers(billing.id)]);
  await edge.update(billing.id, id, view('Approved'));
  expect(billing.messages).toMatchObject([{ id, edits: 1, content: { summary: 'Approved' } }]);
  expect(calls(teams, 'login')).toHaveLength(1);
});

test.each([
  [
    { status: 429, retryAfterSeconds: 3 },
    { failure: 'later', code: 'Throttled', retryAfterMs: 3_000 },
  ],
  [{ status: 412 }, { failure: 'later' }],
  [{ status: 503 }, { failure: 'later' }],
  [{ status: 500 }, { failure: 'uncertain' }],
  [{ status: 502, applied: true }, { failure: 'uncertain' }],
  [{ status: 504 }, { failure: 'uncertain' }],
  [{ drop: true, applied: true }, { failure: 'uncertain' }],
  [{ status: 413, code: 'MessageSizeTooBig' }, { failure: 'too_large' }],
  [
    { status: 401, code: 'BotNotRegistered' },
    { failure: 'refused', code: 'BotNotRegistered' },
  ],
  [
    { status: 403, code: 'BotDisabledByAdmin' },
    { failure: 'refused', code: 'BotDisabledByAdmin' },
  ],
  [{ status: 404, code: 'ConversationNotFound' }, { failure: 'refused' }],
  [
    { status: 400, code: 'Cannot send "Refund 40 EUR"' },
    { failure: 'refused', code: 'http_400' },
  ],
])('a post that meets %j is tried once and fails as %j', async (fault, expected) => {
  const { teams, post } = await setup();
  teams.faults.add({ on: 'post', ...fault });
  await expect(post()).rejects.toMatchObject(expected);
  expect(calls(teams, 'post')).toHaveLength(1);
});

test('a post that Teams never answers ends as uncertain', async () => {
  const { teams, post } = await setup();
  teams.faults.add({ on: 'post', stallMs: 60_000 });
  await expect(post()).rejects.toMatchObject({ failure: 'uncertain', code: 'timeout' });
}, 30_000);

test('a failed login means that nothing was sent', async () => {
  const { teams, post } = await setup();
  teams.faults.add({ on: 'login', drop: true });
  await expect(post()).rejects.toMatchObject({ failure: 'later' });
  await post();
});

test('a revoked token is replaced on the next try', async () => {
  const { teams, billing, post } = await setup();
  await post();
  teams.revokeBotTokens();
  await expect(post()).rejects.toMatchObject({ failure: 'later' });
  await post();
  expect(billing.messages).toHaveLength(2);
});

test('editing a deleted message fails as gone, once Teams has said so seven times', async () => {
  const { teams, edge, billing, post } = await setup();
  const card = await post();
  teams.deleteMessage(card);
  for (const failure of [...Array(6).fill('later'), 'gone'])
    await expect(edge.update(billing.id, card.id, approvalCard)).rejects.toMatchObject({ failure });
});

test('every replica sends to the service URL that any replica last learned', async () => {
  const { teams, bot, ana, billing } = await setup();
  const usedByNewReplica = async () => {
    await (await startBot(teams, bot.store)).edge.post(billing.id, approvalCard, 'a');
    return calls(teams, 'post').at(-1).url.split('/')[1];
  };
  expect(await usedByNewReplica()).toBe('teams');
  await teams.install(billing);
  expect(await usedByNewReplica()).toBe('amer');
  teams.setRegion('emea');
  await ana.say(billing, 'help');
  expect(await usedByNewReplica()).toBe('emea');
});

test('a stored service URL that is no longer on the list is not used', async () => {
  const { teams, bot, billing, post } = await setup();
  bot.store.read = async () => `http://localhost:${new URL(teams.settings.loginUrl).port}/stale/`;
  await post(billing);
  expect(calls(teams, 'post')[0].url).toMatch(/^\/teams\//);
});

test('a person is reached through their own install or their team’s, and otherwise the error says why', async () => {
  const { teams, edge, ana, billing, post } = await setup();
  const [inTeam, nowhere] = ['cat', 'dan'].map((name) => teams.addPerson(name, { installed: false }));
  await teams.join(billing, inTeam);
  expect(await edge.directConversation(ana.id)).toBe(ana.chat.id);
  expect(await edge.directConversation(inTeam.id)).toBe(inTeam.chat.id);
  await expect(edge.directConversation(nowhere.id)).rejects.toMatchObject(notInstalled);

  await teams.uninstall(ana.chat);
  await expect(edge.directConversation(ana.id)).rejects.toMatchObject(notInstalled);
  await expect(post(ana.chat)).rejects.toMatchObject(notInstalled);
  await teams.uninstall(billing);
  await expect(post(billing)).rejects.toMatchObject(notInstalled);
});

test('nobody of another organisation gets a personal chat', async () => {
  const { teams, edge, billing } = await setup();
  const eve = teams.addPerson('eve', { kind: 'foreigner' });
  await teams.join(billing, eve);
  await expect(edge.directConversation(eve.id)).rejects.toMatchObject({ failure: 'refused' });
});

test('diagnose names each channel and person that cannot be reached, and posts nothing', async () => {
  const { teams, edge, ana, billing } = await setup();
  const config = {
    channels: { billing: { teams: billing.id }, slackOnly: { slack: 'C1' } },
    people: { ana: { teams: ana.id } },
    groups: {},
  };
  expect(await edge.diagnose(config)).toEqual([]);
  config.channels.ops = { teams: teams.addChannel('ops', { installed: false }).id };
  config.channels.typo = { teams: '19:typo@thread.tacv2' };
  config.people.dan = { teams: teams.addPerson('dan', { installed: false }).id };
  expect(await edge.diagnose(config)).toEqual([
    expect.stringContaining('not installed for the channel ops'),
    expect.stringContaining('channel typo (ConversationNotFound)'),
    expect.stringContaining('not installed for dan'),
  ]);
  expect(calls(teams, 'post')).toEqual([]);
});

test('diagnose names a wrong password without repeating it', async () => {
  const { teams, bot } = await setup();
  const { edge } = await startBot(teams, bot.store, { appPassword: 'wrong-sample' });
  const [problem] = await edge.diagnose({ channels: {}, people: {} });
  expect(problem).toContain('TEAMS_APP_PASSWORD');
  expect(problem).not.toContain('wrong-sample');
});

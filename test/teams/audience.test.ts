import { expect, test } from 'vitest';
import { setup, startBot } from './setup.ts';

const rosterReads = (teams) => teams.log.filter(({ operation }) => operation === 'roster').length;

test.each([
  ['standard', 'member', 'members', 'member'],
  ['private', 'member', 'members', 'member'],
  ['standard', 'guest', 'guests', 'guest'],
  ['shared', 'foreigner', 'foreigners', 'foreigner'],
  ['standard', 'anonymous', 'foreigners', 'foreigner'],
])(
  'a %s channel with a %s is read by %s, and their press comes as from a %s',
  async (kind, personKind, readers, membership) => {
    const { teams, bot, edge, ana, post } = await setup();
    const person = teams.addPerson('cat', { kind: personKind });
    const channel = teams.addChannel('ops', { kind, members: [ana, person] });
    expect(await edge.readers(channel.id)).toBe(readers);
    expect((await person.press(await post(channel), 'Approve')).notice).toBe('Done.');
    expect(bot.heard[0].sender.membership).toBe(membership);
  },
);

test('a shared channel whose roster hides its outsiders is never taken for members only', async () => {
  const { teams, bot, edge, ana, post } = await setup();
  const eve = teams.addPerson('eve', { kind: 'foreigner' });
  const channel = teams.addChannel('joint', { kind: 'shared', members: [ana, eve], partialRoster: true });
  await teams.install(channel);
  expect(await edge.readers(channel.id)).toBe('unproven');
  expect(await (await startBot(teams, bot.store)).edge.readers(channel.id)).toBe('unproven');
  const card = await post(channel);
  await eve.press(card, 'Approve');
  await ana.press(card, 'Approve');
  expect(bot.heard.map(({ sender }) => sender.membership)).toEqual(['foreigner', 'member']);
});

test('an activity that names another tenant in our channel comes from a foreigner, and widens the audience', async () => {
  const { bot, edge, ana, billing } = await setup();
  expect(await edge.readers(billing.id)).toBe('members');
  await ana.say(billing, 'help', { override: { channelData: { tenant: { id: 'other' } } } });
  expect(bot.heard[0].sender.membership).toBe('foreigner');
  expect(bot.changes).toEqual([['teams', billing.id]]);
  expect(await edge.readers(billing.id)).toBe('unproven');
});

test('a team’s owner is a member', async () => {
  const { teams, bot, edge, ana } = await setup();
  const owner = teams.addPerson('olga', { owner: true });
  const channel = teams.addChannel('ops', { members: [ana, owner] });
  await owner.say(channel, 'help');
  expect([await edge.readers(channel.id), bot.heard[0].sender.membership]).toEqual(['members', 'member']);
});

test.each(['private', 'shared'])('the manifest has Teams tell who joins a %s channel', async (kind) => {
  for (const [options, changes] of [
    [{}, 1],
    [{ manifest: { bots: [] } }, 0],
  ]) {
    const { teams, bot, ana } = await setup(options);
    const channel = teams.addChannel('ops', { kind, members: [ana] });
    await ana.say(channel, 'help');
    bot.changes.length = 0;
    await teams.join(channel, teams.addPerson('gus', { kind: 'guest' }));
    expect(bot.changes).toHaveLength(changes);
  }
});

test('a failed lookup proves nothing', async () => {
  const { teams, bot, edge, ana, billing } = await setup();
  teams.faults.add({ on: ['roster', 'member'], status: 500, times: Number.POSITIVE_INFINITY });
  await ana.say(billing, 'help');
  expect(bot.heard[0].sender.membership).toBe('guest');
  expect(await edge.readers(billing.id)).toBe('unknown');
  expect(await edge.isMember(billing.id, ana.id)).toBe(false);
});

test('an empty roster proves nothing', async () => {
  const { teams, edge } = await setup();
  expect(await edge.readers(teams.addChannel('empty').id)).toBe('unknown');
});

test('membership is of the channel, not of its team', async () => {
  const { teams, edge, ana, ben, billing } = await setup();
  const inner = teams.addChannel('inner', { kind: 'private', sameTeamAs: billing, members: [ana] });
  expect([await edge.isMember(inner.id, ana.id), await edge.isMember(inner.id, ben.id)]).toEqual([
    true,
    false,
  ]);
});

test('the last of 5,000 members is noticed, in ten reads for all callers, under the rate limits', async () => {
  const { teams, edge } = await setup({ rateLimits: true });
  const members = Array.from({ length: 5_000 }, (_, n) =>
    teams.addPerson(`p${n}`, { kind: n < 4_999 ? 'member' : 'guest' }),
  );
  const { id } = teams.addChannel('everyone', { members });
  const answers = await Promise.all(Array.from({ length: 200 }, () => edge.readers(id)));
  expect(new Set([...answers, await edge.readers(id)])).toEqual(new Set(['guests']));
  expect(rosterReads(teams)).toBe(10);
});

test('a member event takes effect at once: everywhere for a team, and in one place for a chat', async () => {
  const { teams, bot, edge, ana, billing } = await setup();
  const chat = teams.addGroupChat('pair', { members: [ana] });
  const guest = teams.addPerson('gus', { kind: 'guest' });
  for (const conversation of [billing, chat]) {
    expect(await edge.readers(conversation.id)).toBe('members');
    await teams.join(conversation, guest);
    expect(await edge.readers(conversation.id)).toBe('guests');
  }
  expect(bot.changes).toEqual([
    ['teams', undefined],
    ['teams', chat.id],
  ]);
});

test('a change that Teams does not announce is noticed within seconds', async () => {
  const { teams, edge, billing } = await setup();
  expect(await edge.readers(billing.id)).toBe('members');
  await teams.join(billing, teams.addPerson('gus', { kind: 'guest' }), { silent: true });
  await expect.poll(() => edge.readers(billing.id), { timeout: 4_000 }).toBe('guests');
});

test('a roster that was read before a change is not believed after it', async () => {
  const { teams, edge, billing } = await setup();
  teams.faults.add({ on: 'roster', applied: true, stallMs: 500 });
  const readers = edge.readers(billing.id);
  await expect.poll(() => rosterReads(teams), { interval: 5 }).toBe(1);
  billing.membership.members.add(teams.addPerson('gus', { kind: 'guest' }));
  edge.forgetReaders(billing.id);
  expect(await readers).toBe('guests');
});

test('replies and roster reads count against the budget, so a refusal of one holds cards back too', async () => {
  const { teams, edge, ana, billing } = await setup();
  const used = [];
  edge.budget.on('used', ({ request, conversation }) => used.push([request, conversation]));
  teams.faults.add({ on: 'post', status: 429 });
  await ana.say(billing, 'help');
  await edge.readers(billing.id);
  expect(used).toEqual(['roster', 'post', 'post', 'post', 'roster'].map((one) => [one, billing.id]));
  expect(edge.budget.isPaced('post', billing.id)).toBe(true);
});

import { describe, expect, test } from 'vitest';
import { REFUND, slackChannel, slackUser } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const sent = ({ slack }, name) => slack.sim.requests.filter(({ method }) => method === name);

/** Old messages that show text, one in each of these conversations, oldest first. */
async function addOldMessages({ slack, sql }, conversations) {
  const rows = conversations.map((conversation, index) => {
    const { id } = slack.sim.workspace.write(conversation, { text: 'Old text' }, {});
    return `('reply/${index}', 'slack', '${conversation}', '${conversation}', '${id}', '', true, false, ${index})`;
  });
  await sql(`insert into copies (subject, platform, address, conversation, message, digest, exposed, bare, posted_at)
    values ${rows}`);
}

async function withManyChannels() {
  const ids = Array.from({ length: 1_000 }, (_, index) => `C0MANY${index}`);
  const channels = Object.fromEntries(ids.map((id) => [id.toLowerCase(), { slack: id }]));
  const world = await startWorld({ slack: { rateLimits: true }, config: { channels } });
  for (const id of ids) world.slack.sim.addChannel({ id, members: [slackUser('ana')] });
  await world.advance(0);
  await addOldMessages(world, ids);
  return world;
}

test('with 1,000 channels, the audience check takes them in turn and leaves lookups for a new card', async () => {
  const world = await withManyChannels();
  const looked = () => sent(world, 'conversations.members').map(({ args }) => args.channel);
  await world.advance(60_000);
  await world.advance(1_000);
  expect([looked().length, sent(world, 'conversations.info').length]).toEqual([50, 20]);
  world.slack.sim.advance(60_000);
  await world.advance(60_000);
  expect(looked()).toHaveLength(100);
  expect(new Set(looked()).size).toBe(looked().length);

  await world.biller.submit();
  expect((await world.slack.card('billing')).buttons).toContain('Approve');
  expect(world.slack.sim.requests.filter(({ error }) => error)).toEqual([]);
}, 60_000);

test('with 1,000 channels, the check finds a guest by the members alone, and a new guest’s channel goes first', async () => {
  const world = await withManyChannels();
  const { sim } = world.slack;
  const shows = (channel) => sim.messages(channel)[0].text;
  // In the order of the check, this is among the first fifty and not among the first twenty.
  await sim.join('C0MANY130', slackUser('gus'), { silently: true });
  await world.advance(60_000);
  await until(() => expect(shows('C0MANY130')).toContain('taken down'));

  await sim.join('C0MANY999', slackUser('cy'), { silently: true });
  await sim.changeUser(slackUser('cy'), 'guest');
  await until(() => expect(shows('C0MANY999')).toContain('taken down'));
  expect(sent(world, 'conversations.members').length).toBeLessThan(500);
}, 60_000);

test('in Teams, a reply that holds nothing to hide outlasts the audience check, and one that does is taken down', async () => {
  const world = await startWorld({ on: 'teams' });
  const { biller, teams } = world;
  const { ref } = await biller.startTask();
  const ana = teams.as('ana');
  const before = await ana.type('billing', `status ${ref}`);
  expect(before.text).toContain('overdue');
  const elsewhere = teams.sim.addChannel('lounge', { members: [teams.people.ana] });
  const [help] = (await teams.people.ana.say(elsewhere, 'help')).replies;
  await teams.join('billing', 'gus');
  await until(() => expect(before.raw.seen.text).toContain('taken down'));

  const receipt = await ana.type('billing', `pause ${ref}`);
  await world.advance(60_000);
  await world.settled();
  expect([help.edits, receipt.raw.edits]).toEqual([0, 0]);
});

test('in Teams, the audience check hides old cards from someone whom the roster does not place', async () => {
  const world = await startWorld({ on: 'teams' });
  const { biller, teams } = world;
  await biller.submit();
  await teams.card('billing', REFUND.invoice);
  await world.settled();
  const stranger = Object.assign(teams.sim.addPerson('zed', { kind: 'foreigner' }), { tenantId: undefined });
  await teams.sim.join(teams.channels.billing, stranger, { silent: true });
  world.replicas[0].core.signals.hear('readers/teams/');
  await world.advance(60_000);
  await until(() => expect(teams.cards('billing')[0].text).not.toContain(REFUND.invoice));
});

test('a long takedown is not queued again, and deletes the oldest once edits are refused', async () => {
  const world = await startWorld({ slack: { rateLimits: true } });
  const { slack } = world;
  await addOldMessages(world, Array(600).fill(slackChannel('billing')));
  const ids = slack.cards('billing').map(({ raw }) => raw.id);
  await slack.join('billing', 'gus');
  await until(() =>
    expect(
      slack
        .cards('billing')
        .slice(-30)
        .map(({ text }) => text)
        .join(),
    ).not.toContain('Old text'),
  );

  const oldest = () =>
    world.sql("select version from jobs where subject in ('reply/0', 'reply/1') order by subject");
  // The audience check comes while these still wait. One that is running is rightly queued again.
  await until(async () => expect(await world.sql("select from jobs where kind = 'audience'")).toEqual([]));
  const before = await oldest();
  expect(before).toHaveLength(2);
  await world.advance(0);
  expect(await oldest()).toEqual(before);

  await world.advance(60_000);
  await until(() => expect(sent(world, 'chat.delete').length).toBeGreaterThanOrEqual(40));
  expect(Math.max(...sent(world, 'chat.delete').map(({ args }) => ids.indexOf(args.ts)))).toBe(99);
}, 60_000);

describe.each(PLATFORMS)('on %s', (on) => {
  test('a new card that finds a guest of whom no event told has the earlier cards redrawn', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    await biller.submit();
    await chat.card('billing', REFUND.invoice);
    await world.settled();
    await chat.join('billing', 'gus', { silently: true });
    world.replicas[0].core.signals.hear(`readers/${on}/`);
    await biller.submit({ args: { ...REFUND, invoice: 'INV-2' } });
    await until(() =>
      expect(chat.cards('billing').map(({ text }) => text.includes('INV-'))).toEqual([false, false]),
    );
  });
});

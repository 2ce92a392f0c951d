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
  const looked = () => sent(world, 'conversations.info').map(({ args }) => args.channel);
  await world.advance(60_000);
  await world.advance(1_000);
  expect(looked()).toHaveLength(20);
  await world.advance(60_000);
  expect(looked().length).toBeGreaterThan(20);
  expect(new Set(looked()).size).toBe(looked().length);

  await world.biller.submit();
  expect((await world.slack.card('billing')).buttons).toContain('Approve');
  expect(world.slack.sim.requests.filter(({ error }) => error)).toEqual([]);
}, 60_000);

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

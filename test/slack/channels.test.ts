import { expect, test } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { startWorld, until } from '../support/world.ts';

test('an approver who is not in the channel gets the card directly, and the others do not', async () => {
  const world = await startWorld({ config: { agents: { biller: { approvers: ['ana', 'oli'] } } } });
  const { biller, chat } = world;
  const call = await biller.submit();
  const card = await chat.card('@oli', REFUND.invoice);
  await world.settled();
  for (const name of ['ana', 'oli']) expect(chat.as(name).raw.notifications).toHaveLength(1);

  await chat.as('oli').click(card, 'Approve');
  for (const place of ['@oli', 'billing']) await chat.card(place, /Approved by oli/);
  expect((await biller.claim(call)).http).toBe(200);
});

test.each([
  [['UANA'], 0],
  [[], 11],
])('of a large group outside the channel, with %j inside, %i are asked directly', async (inside, asked) => {
  const users = Array.from({ length: 11 }, (_, index) => ({ id: `UFAR${index}` }));
  const world = await startWorld({
    slack: { users, groups: { SALL: [...inside, ...users.map(({ id }) => id)] } },
    config: { groups: { leads: { slack_group: 'SALL' } } },
  });
  await world.biller.submit();
  await world.chat.card('billing');
  await world.settled();
  expect(users.flatMap(({ id }) => world.slack.sim.as(id).notifications)).toHaveLength(asked);
});

test('a private channel that gets a new id on being shared loses its arguments, and goes on working', async () => {
  const world = await startWorld();
  const { biller, chat } = world;
  const { sim } = chat;
  sim.changeChannel('CBILLING', { kind: 'private' });
  await biller.submit();
  await chat.card('billing', REFUND.invoice);
  await world.settled();

  await sim.invite('CBILLING', 'CSHARED');
  await until(() => expect(chat.cards('shared')[0].text).not.toContain(REFUND.invoice));
  await world.restart();
  const task = await biller.startTask();
  await biller.submit();
  await until(() =>
    expect(chat.cards('shared').filter(({ text }) => text.includes('asks to run'))).toHaveLength(2),
  );
  await world.settled();
  expect(sim.as('UANA').sees('CSHARED')).not.toContain(REFUND.invoice);
  expect(chat.cards('@ana')).toEqual([]);
  expect((await chat.as('ana').type('shared', 'status')).text).toContain(task.ref);
  expect(world.logs.join('')).toMatch(/"newId":"CSHARED".*Put it in the config/);

  // Its events come under the new id, and must reach the cards that were posted under the old.
  sim.changeChannel('CSHARED', { shared: undefined });
  await sim.emit({ type: 'channel_unshared', channel: 'CSHARED' });
  await world.settled();
  await biller.submit();
  await chat.card('shared', REFUND.invoice);
  await world.settled();
  await sim.join('CSHARED', 'UGUS');
  await until(() => expect(sim.as('UGUS').sees('CSHARED')).not.toContain(REFUND.invoice));
});

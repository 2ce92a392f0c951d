import { expect, test } from 'vitest';
import { startWorld } from '../support/world.ts';

const LOOKUPS = ['conversations.info', 'conversations.members', 'users.info', 'users.list'];

test('stops act and are confirmed while Slack answers no lookup', async () => {
  const world = await startWorld();
  const { biller, chat } = world;
  const start = async (fields) => (await biller.startTask(fields)).ref;
  const refs = [await start(), await start({ task_id: 'chase' }), await start({ environment: 'laptop' })];
  await world.settled();
  const lifts = LOOKUPS.map((method) => chat.sim.fail({ method, kind: 'stall', times: Infinity }));
  await world.restart();

  const began = performance.now();
  const receipts = await Promise.all([
    chat.as('oli').type('billing', `pause ${refs[0]}`),
    chat.as('ben').type('random', 'cancel chase'),
    chat.as('ana').type('@ana', 'disconnect laptop'),
  ]);
  // Slack's client gives up on a lookup after ten seconds.
  expect(performance.now() - began).toBeLessThan(8_000);
  expect(receipts.map(({ text }) => text)).toEqual(
    [/^Paused/, /^Cancelled/, /^Disconnected/].map((title) => expect.stringMatching(title)),
  );
  for (const { text } of receipts.slice(0, 2)) expect(text).not.toContain('overdue');
  for (const lift of lifts) lift();
});

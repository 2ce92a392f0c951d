import { expect, test } from 'vitest';
import { startWorld } from '../support/world.ts';

test('a card that Teams refuses is posted without its refresh, and that is logged once', async () => {
  const world = await startWorld({ on: 'teams' });
  const cardOf = async (invoice) => {
    await world.biller.submit({ args: { invoice, amount: 120 } });
    return (await world.chat.card('billing', invoice)).raw.content.card;
  };
  for (const invoice of ['INV-1', 'INV-2']) {
    world.teams.sim.faults.add({ on: 'post', status: 400, code: 'BadSyntax' });
    expect((await cardOf(invoice)).refresh).toBeUndefined();
  }
  expect((await cardOf('INV-3')).refresh).toBeDefined();
  expect(world.logs.filter((line) => line.includes('Teams refused a card'))).toHaveLength(1);
});

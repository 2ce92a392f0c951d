import { expect, test } from 'vitest';
import { startPayments, TOKEN } from '../runner/provider.ts';
import { postgresAvailable } from '../support/database.ts';

test.skipIf(!postgresAvailable)('a rotated token reaches each replica at its own reload', async () => {
  const world = await startPayments({ database: 'postgres' });
  const other = await world.addReplica();
  const rotated = `${TOKEN}-rotated`;
  world.provider.tokens.add(rotated);
  world.env.PAYMENTS_TOKEN = rotated;
  async function sentBy(replica) {
    await world.run({}, world.agent('biller', replica));
    return world.provider.requests.at(-1).headers.authorization;
  }

  await world.reload({});
  expect(await sentBy(world)).toBe(`Bearer ${rotated}`);
  expect(await sentBy(other)).toBe(`Bearer ${TOKEN}`);
  await other.reload();
  expect(await sentBy(other)).toBe(`Bearer ${rotated}`);
});

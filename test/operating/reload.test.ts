import { expect, test } from 'vitest';
import { startPayments, TOKEN } from '../runner/provider.ts';
import { postgresAvailable } from '../support/database.ts';
import { keyOf } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';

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

test('a waiting agent survives a change of key, and the old key ends when it leaves the list', async () => {
  const world = await startWorld();
  const [old, next] = [keyOf('biller'), keyOf('biller-next')];
  const call = await world.biller.submit();
  const claiming = world.biller.claim(call, { wait: 30 });

  await world.reload({ agents: { biller: { key: [old, next] } } });
  expect(await world.withKey(next).read(call)).toMatchObject({ http: 200, state: 'pending' });
  await world.chat.as('ana').click(await world.chat.card('billing', 'INV-1001'), 'Approve');
  expect(await claiming).toMatchObject({ http: 200, state: 'running' });

  await world.reload({ agents: { biller: { key: [next] } } });
  expect(await world.biller.report(call)).toMatchObject({ http: 401 });
  expect(await world.withKey(next).report(call)).toMatchObject({ http: 200, state: 'completed' });
  expect(JSON.stringify(await world.sql('select * from configs'))).not.toContain(next);
});

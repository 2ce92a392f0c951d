import { expect, test } from 'vitest';
import { startWorld } from '../support/world.ts';

test('a memory, a correction or a message that is sent again is stored once', async () => {
  const world = await startWorld();
  const { biller } = world;
  const task = await biller.startTask();
  const twice = async (route, body) => {
    const first = await biller.post(route, body);
    expect(first.http).toBe(201);
    expect(await biller.post(route, body)).toEqual(first);
    return first;
  };
  await twice(`${task.path}/messages`, { lease: task.lease, text: 'Half way there' });
  const { memory_id } = await twice('/v1/memories', { owner: 'ana', text: 'Prefers mornings' });
  await twice('/v1/memories', { owner: 'ana', text: 'Prefers evenings', supersedes: memory_id });
  expect(
    await biller.post('/v1/memories', { owner: 'ana', text: 'Prefers noon', supersedes: memory_id }),
  ).toMatchObject({ http: 409 });
  await world.settled();
  expect(world.chat.cards('billing')).toHaveLength(1);
  expect(await world.sql('select ref from memories')).toHaveLength(2);
});

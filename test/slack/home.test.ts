import { expect, test } from 'vitest';
import { startWorld, until } from '../support/world.ts';

const HOUR = 3_600_000;
const publishes = ({ slack }, user) =>
  slack.sim.requests.filter(
    (request) => request.method === 'views.publish' && (!user || request.user === user),
  );
const shows = (person, words) => until(() => expect(person.home?.text).toMatch(words));

async function open(world, name, route) {
  const person = world.slack.as(name).raw;
  const before = person.home;
  await person.openHome(route);
  await until(() => expect(person.home).not.toBe(before));
  return person;
}

test('an open Home tab follows calls and tasks, and nobody else’s is ever published', async () => {
  const world = await startWorld();
  const { biller, chat } = world;
  const ana = await open(world, 'ana');
  expect(ana.home.text).toContain('No call waits');

  const task = await biller.startTask();
  await biller.submit(task.within);
  await shows(ana, /INV-1001.*Waiting t-/s);
  await chat.as('ben').click(await chat.card('billing'), 'Approve');
  await chat.as('ben').type('billing', 'pause biller');
  await shows(ana, /No call waits.*Blocked t-.*ben paused biller/s);
  // It moves by itself, so a tap that it moves under must decide nothing.
  expect(ana.home.buttons.map(({ label }) => label)).toEqual(['Timeline']);

  // Neither time nor other people's work changes it, so nothing is sent.
  const sent = publishes(world).length;
  await world.agent('helper').submit({ tool: 'notes.write', args: {} });
  await world.advance(10_000);
  await world.settled();
  expect(await world.sql('select 1 from home_tabs where checked_at > signoff_now() - 9000')).toHaveLength(1);
  expect(publishes(world)).toHaveLength(sent);
  expect(publishes(world, 'UANA')).toHaveLength(sent);
});

test('it shows no secret, even after a press that opens a dialog', async () => {
  const world = await startWorld();
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  await world.biller.submit({ tool: 'notes.write', args: { token } });
  const ana = await open(world, 'ana');
  const before = ana.home;
  await ana.press(ana.home, 'Review');
  await until(() => expect(ana.modal?.text).toContain(token));
  await until(() => expect(ana.home).not.toBe(before));
  expect(JSON.stringify(publishes(world))).not.toContain(token.slice(4, 20));
});

test('it waits out a rate limit, and is true afterwards', async () => {
  const world = await startWorld();
  const ana = await open(world, 'ana');
  world.slack.sim.fail({ method: 'views.publish', kind: 'rate_limit', seconds: 120 });
  await world.biller.submit();
  await until(() => expect(publishes(world)).toHaveLength(2));
  await world.settled();
  await world.advance(60_000);
  await world.settled();
  expect(publishes(world)).toHaveLength(2);
  await world.advance(61_000);
  await shows(ana, 'INV-1001');
});

test('after twelve hours it says how old it is, and Refresh makes it follow again', async () => {
  const world = await startWorld();
  const ana = await open(world, 'ana');
  await world.advance(13 * HOUR);
  await shows(ana, 'This is how it was at');
  await world.settled();
  expect(await world.sql('select 1 from home_tabs')).toEqual([]);
  await ana.press(ana.home, 'Refresh');
  await world.biller.submit();
  await shows(ana, 'INV-1001');
  expect(ana.home.text).not.toContain('how it was');
});

test('replicas share one pace, and a tab outlives the replica on which it was opened', async () => {
  const world = await startWorld({
    database: 'postgres',
    config: { groups: { leads: ['ana', 'ben', 'cy', 'oli'] } },
  });
  const other = await world.addReplica();
  const people = [];
  for (const name of ['ana', 'ben', 'cy', 'oli']) people.push(await open(world, name));
  await world.restart();
  const began = Date.now();
  await world.agent('biller', other).submit();
  for (const person of people) await shows(person, 'INV-1001');
  expect(publishes(world)).toHaveLength(8);
  // A slow machine only makes this more true.
  expect(Date.now() - began).toBeGreaterThan(2_400);
});

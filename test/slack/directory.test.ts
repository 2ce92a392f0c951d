import { expect, test } from 'vitest';
import { slackStore } from '../../src/store/slack.ts';
import { postgresAvailable } from '../support/database.ts';
import { REFUND } from '../support/sample.ts';
import { startWorld, until } from '../support/world.ts';
import { calls } from './harness.ts';

const MINUTE = 60_000;
const crowd = (length, kind = 'member') =>
  Array.from({ length }, (_, index) => ({ id: `U${kind}${index}`, kind }));
const count = async (world) =>
  (await world.sql('select count(*) from slack_users where membership is not null'))[0].count;

/** Moves Slack's clock and Signoff's together. */
async function pass(world, ms) {
  world.slack.sim.advance(ms);
  await world.advance(ms);
}

/** Returns how long, by those clocks, Signoff took to know so many people. */
async function untilKnown(world, people, stepMs = 3_000) {
  let waitedMs = 0;
  for (; (await count(world)) < people; waitedMs += stepMs) {
    expect(waitedMs).toBeLessThan(10 * MINUTE);
    await pass(world, stepMs);
  }
  return waitedMs;
}

async function fill(world, users) {
  for (const { id } of users) await world.slack.sim.join('CBILLING', id, { silently: true });
}

async function newCard(world, via = undefined) {
  const { length } = world.chat.cards('billing');
  await world.agent('biller', via).submit();
  return until(() => {
    expect(world.chat.cards('billing').length).toBeGreaterThan(length);
    return world.chat.cards('billing')[length];
  });
}

test.skipIf(!postgresAvailable)(
  'in a workspace of 100,000, the first card after a restart has its arguments, on any replica',
  { timeout: 180_000 },
  async () => {
    const users = crowd(100_000);
    const world = await startWorld({ database: 'postgres', slack: { users, rateLimits: true } });
    const { sim } = world.slack;
    await fill(
      world,
      users.filter((_, index) => index % 200 === 199),
    );
    expect(await untilKnown(world, 100_007 - 1)).toBeLessThan(6 * MINUTE);
    expect(sim.requests.filter(({ error }) => error)).toEqual([]);

    sim.fail({ method: 'users.list', kind: 'rate_limit', seconds: 60, times: Infinity });
    await world.restart();
    for (const replica of [world.replicas[0], await world.addReplica()]) {
      const card = await newCard(world, replica);
      expect(card.text).toContain(REFUND.invoice);
    }
    expect(calls(sim, 'users.info')).toEqual([]);
  },
);

test('a cursor that has expired starts the listing again', async () => {
  const world = await startWorld({ slack: { users: crowd(1_500) } });
  const { sim } = world.slack;
  await untilKnown(world, 1_506);
  sim.addUser({ id: 'ULATE' });
  sim.fail({ method: 'users.list', kind: 'stall', ms: 0 });
  sim.fail({ method: 'users.list', kind: 'rate_limit', seconds: 3_600 });
  await pass(world, 5 * MINUTE);
  await until(() => expect(calls(sim, 'users.list')).toHaveLength(4));
  await pass(world, 30 * MINUTE);
  expect(calls(sim, 'users.list')).toHaveLength(4);

  await pass(world, 30 * MINUTE);
  await untilKnown(world, 1_507);
  expect(calls(sim, 'users.list')[4].error).toBe('invalid_cursor');
});

test('a member who becomes a guest with no event is found by the listing, and the cards are taken down', async () => {
  const world = await startWorld();
  expect((await newCard(world)).text).toContain(REFUND.invoice);
  await world.slack.sim.changeUser('UCY', 'guest', { silently: true });
  await pass(world, MINUTE);
  await until(() => expect(world.chat.cards('billing')[0].text).not.toContain(REFUND.invoice));
});

test.each([
  ['a small channel, while the listing is refused', 0, Infinity],
  ['a channel of 500', 500, 0],
])('a member who became a guest while Signoff was down sees nothing in %s', async (_, size, refusals) => {
  const users = crowd(size);
  const world = await startWorld({ slack: { users } });
  const { sim } = world.slack;
  await fill(world, users);
  await untilKnown(world, size + 6);
  await world.restart(async () => {
    await sim.changeUser('UCY', 'guest', { silently: true });
    sim.fail({
      method: 'users.list',
      ...(refusals ? { kind: 'http', times: refusals } : { kind: 'stall', ms: 200 }),
    });
  });
  expect((await newCard(world)).text).not.toContain(REFUND.invoice);
});

test('what Slack has not confirmed for a quarter of an hour is not trusted', async () => {
  const users = crowd(200);
  const world = await startWorld({ slack: { users } });
  const { sim } = world.slack;
  await fill(world, users);
  await untilKnown(world, 206);
  sim.fail({ method: 'users.list', kind: 'http', times: Infinity });
  await sim.changeUser(users.at(-1).id, 'guest', { silently: true });
  await pass(world, 15 * MINUTE);
  expect((await newCard(world)).text).not.toContain(REFUND.invoice);
});

test('a card whose readers stay unknown for minutes gets its arguments once they are known', async () => {
  const world = await startWorld();
  const lift = world.slack.sim.fail({ method: 'conversations.members', kind: 'http', times: Infinity });
  expect((await newCard(world)).text).not.toContain(REFUND.invoice);
  const failures = async () =>
    (await world.sql("select failures from jobs where kind = 'draw' and owner is null"))[0]?.failures;
  for (let tries = 1; tries <= 7; tries++) {
    await until(async () => expect(await failures()).toBeGreaterThanOrEqual(tries));
    if (tries === 7) lift();
    await pass(world, 30_000);
  }
  await world.chat.card('billing', REFUND.invoice);
});

test('an answer that an event overtook is not stored', async () => {
  const world = await startWorld({ on: [] });
  const store = slackStore(world.replicas[0].core.store);
  const askedAt = store.now() - 100;
  expect(await store.record({ UANA: 'member' }, askedAt - 100)).toEqual([
    { previous: null, membership: 'member' },
  ]);
  expect(await store.record({ UANA: 'guest' })).toEqual([{ previous: 'member', membership: 'guest' }]);
  expect(await store.record({ UANA: 'member' }, askedAt)).toEqual([]);
  expect(await store.read(['UANA'])).toMatchObject([{ membership: 'guest' }]);
});

test('installed in one workspace of a Grid, Signoff learns the others’ people before a card needs them', async () => {
  const users = crowd(100, 'sibling');
  const world = await startWorld({ slack: { users, enterprise: 'E0ORG', rateLimits: true } });
  await fill(world, users);
  await pass(world, 60 * MINUTE);
  await untilKnown(world, 106, 5_000);
  expect((await newCard(world)).text).toContain(REFUND.invoice);
  expect(world.slack.sim.requests.filter(({ error }) => error)).toEqual([]);
});

test('installed org-wide, it lists every workspace, and a user group of any of them approves', async () => {
  const users = crowd(500, 'sibling');
  const world = await startWorld({ slack: { users, enterprise: 'E0ORG', orgWide: true, rateLimits: true } });
  const { sim } = world.slack;
  const [{ id }] = users;
  await fill(world, users);
  sim.workspace.groups.set('SONCALL', [id]);
  sim.workspace.groupTeams.set('SONCALL', 'T0SIBLING');
  await world.reload({ groups: { leads: { slack_group: 'SONCALL' } } });
  await untilKnown(world, 506);

  const card = await newCard(world);
  expect(card.text).toContain(REFUND.invoice);
  await world.chat.as('fay').press(card, 'Approve');
  expect(sim.as('UFAY').ephemerals('CBILLING')[0].text).toContain('another organisation');
  await sim.as(id).press(card.raw, 'Approve');
  await world.chat.card('billing', /Approved/);
  expect((await world.chat.as('ana').type('billing', 'pause biller')).text).toMatch(/^Paused/);
  expect(sim.requests.filter(({ error }) => error)).toEqual([]);
});

test('twelve user groups stay within their rate limit, and their approvers are taken', async () => {
  const ids = Array.from({ length: 12 }, (_, index) => `SGROUP${index}`);
  const groups = Object.fromEntries(ids.map((id, index) => [`group${index}`, { slack_group: id }]));
  const world = await startWorld({
    slack: {
      rateLimits: true,
      groups: Object.fromEntries(ids.map((id) => [id, [id === ids[11] ? 'UCY' : 'UBEN']])),
    },
    config: { groups, agents: { biller: { approvers: Object.keys(groups) } } },
  });
  for (let step = 0; step < 36; step++) await pass(world, 5_000);
  await world.chat.as('cy').click(await newCard(world), 'Approve');
  await world.chat.card('billing', /Approved by cy/);
  expect(world.slack.sim.requests.filter(({ error }) => error)).toEqual([]);
});

import { describe, expect, test } from 'vitest';
import { postgresAvailable } from '../support/database.ts';
import { REFUND } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const sent = ({ slack }, name) => slack.sim.requests.filter(({ method }) => method === name);
const closeEdits = ({ slack }) =>
  slack.sim.fail({ method: 'chat.update', kind: 'rate_limit', seconds: 50, times: Number.POSITIVE_INFINITY });
const throttled = (world) =>
  until(async () =>
    expect(await world.sql("select from jobs where last_error = 'rate_limited'")).toHaveLength(1),
  );

async function asked(options) {
  const world = await startWorld(options);
  const call = await world.biller.submit();
  const card = await world.chat.card('billing', REFUND.invoice);
  await world.settled();
  return { world, call, card, ...world };
}

test('a press’s response URL carries each later edit of its card', async () => {
  const { world, biller, slack, call, card } = await asked();
  await slack.as('ana').click(card, 'Approve');
  await slack.card('billing', 'Approved by ana');
  await biller.claim(call);
  await slack.card('billing', 'Running');
  await biller.report(call);
  await slack.card('billing', 'Completed');
  expect([sent(world, 'response_url').length, sent(world, 'chat.update').length]).toEqual([3, 0]);
  expect(slack.cards('billing')).toHaveLength(1);
  expect(world.logs.join()).not.toContain('/respond/');
});

test('the press that opened Review carries the edit for an answer in the dialog', async () => {
  const { world, slack, card } = await asked();
  closeEdits(world);
  const ana = slack.as('ana');
  await ana.press(await ana.press(card, 'More'), 'Approve');
  await slack.card('billing', 'Approved by ana');
});

test.each([
  ['has expired', (sim) => sim.advance(31 * 60_000)],
  ['is refused', (sim) => sim.fail({ method: 'response_url', kind: 'error', error: 'invalid_blocks' })],
  ['fails', (sim) => sim.fail({ method: 'response_url', kind: 'http' })],
])('chat.update makes the edit when the response URL %s', async (_, spoil) => {
  const { world, biller, slack, call, card } = await asked();
  await slack.as('ana').click(card, 'Approve');
  await slack.card('billing', 'Approved by ana');
  spoil(slack.sim);
  await biller.withdraw(call);
  await slack.card('billing', 'Cancelled');
  expect([sent(world, 'response_url').length, sent(world, 'chat.update').length]).toEqual([2, 1]);
});

test('a card whose edit waits under the limit comes true when it is pressed', async () => {
  const { world, biller, slack, call, card } = await asked();
  closeEdits(world);
  await biller.withdraw(call);
  await throttled(world);
  expect((await slack.as('ana').press(card, 'Approve')).text).toContain('cancelled');
  await slack.card('billing', 'Cancelled');
});

test.skipIf(!postgresAvailable)(
  'a replica uses the press that another took, and the wait that it was told',
  async () => {
    const { world, biller, slack, call, card } = await asked({ database: 'postgres' });
    const other = await world.addReplica();
    const second = await biller.submit({ args: { ...REFUND, invoice: 'INV-2' } });
    const third = await biller.submit({ args: { ...REFUND, invoice: 'INV-3' } });
    await slack.card('billing', 'INV-3');
    await world.settled();
    closeEdits(world);
    await biller.withdraw(second);
    await throttled(world);
    await slack.as('ana').click(card, 'Approve');
    await slack.card('billing', 'Approved by ana');

    await world.replicas.shift().stop();
    await world.agent('biller', other).withdraw(third);
    await world.agent('biller', other).withdraw(call);
    await slack.card('billing', /^Cancelled.*INV-1001/s);
    await world.settled();
    expect(sent(world, 'chat.update')).toHaveLength(1);
  },
);

describe.each(PLATFORMS)('on %s', (on) => {
  test('an approval waits a moment for the outcome, and shows by itself if none comes', async () => {
    const { chat, card } = await asked({ on });
    const began = performance.now();
    await chat.as('ana').click(card, 'Approve');
    await chat.card('billing', 'Approved by ana');
    expect(performance.now() - began).toBeGreaterThan(500);
  });
});

test('a card that can no longer be edited is deleted, and posted again if it still asks', async () => {
  const { world, biller, slack } = await asked();
  await biller.withdraw(await biller.submit({ args: { ...REFUND, invoice: 'INV-2' } }));
  await world.settled();
  slack.sim.workspace.editWindowMs = 0;
  await slack.join('billing', 'gus');
  await until(() =>
    expect(slack.cards('billing')).toMatchObject([
      { text: expect.not.stringContaining('INV-'), buttons: ['Review', 'Deny'] },
    ]),
  );
  await world.settled();
  expect(await world.sql('select subject from jobs')).toEqual([]);
});

test('a job in doubt looks for its post and repeats its edits once, however long its next post waits', async () => {
  const world = await startWorld({ config: { agents: { biller: { deliver: 'both' } } } });
  const { sim } = world.slack;
  const posts = { method: 'chat.postMessage', conversation: 'CBILLING' };
  sim.fail({ ...posts, kind: 'drop' });
  sim.fail({ ...posts, kind: 'rate_limit', times: 2 });
  await world.biller.submit();
  await world.slack.card('billing', REFUND.invoice);
  const looks = sent(world, 'conversations.history').filter(({ args }) => args.channel === 'CBILLING');
  expect([looks.length, sent(world, 'chat.update').length]).toEqual([1, 2]);
});

test('the later looks for many posts in doubt share one reading of the history', async () => {
  const world = await startWorld();
  const { slack, biller } = world;
  for (const invoice of ['INV-1', 'INV-2', 'INV-3']) {
    slack.sim.fail({ method: 'chat.postMessage', kind: 'drop' });
    await biller.submit({ args: { ...REFUND, invoice } });
    await slack.card('billing', invoice);
  }
  await world.settled();
  const looks = () =>
    sent(world, 'conversations.history').filter(({ args }) => args.channel === 'CBILLING').length;
  const before = looks();
  await world.advance(60_000);
  await world.settled();
  expect(looks() - before).toBe(1);
});

test('a post in doubt has one later look waiting, however often its job is turned away', async () => {
  const world = await startWorld({ config: { agents: { biller: { deliver: 'both' } } } });
  const { sim } = world.slack;
  sim.fail({ method: 'chat.postMessage', conversation: 'CBILLING', kind: 'drop', times: 3 });
  await world.biller.submit();
  await world.slack.card('billing', REFUND.invoice, 30_000);
  await world.settled();
  expect(await world.sql("select from jobs where kind = 'search'")).toHaveLength(1);

  // The last of those posts may land after that look.
  const looks = () => sent(world, 'conversations.history').length;
  for (const _ of ['first', 'last']) {
    const before = looks();
    await world.advance(31_000);
    await until(() => expect(looks()).toBe(before + 1));
    await world.settled();
  }
  expect(await world.sql('select subject from jobs')).toEqual([]);
});

test('a card that a search once saw, and that someone then deleted, is posted again', async () => {
  const world = await startWorld();
  const { slack, biller } = world;
  slack.sim.fail({ method: 'chat.postMessage', kind: 'drop', applied: true });
  const lift = slack.sim.fail({ method: 'chat.update', kind: 'stall' });
  await biller.submit();
  await until(() => expect(sent(world, 'chat.update')).toHaveLength(1));
  const [{ id }] = slack.sim.messages('CBILLING');
  slack.sim.workspace.conversations.get('CBILLING').timeline.delete(id);
  lift();
  await until(() => expect(sent(world, 'chat.postMessage')).toHaveLength(2));
  await world.settled();
  expect(slack.cards('billing')).toMatchObject([{ buttons: expect.arrayContaining(['Approve']) }]);
});

import { describe, expect, test } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const failures = async (world) =>
  (await world.sql("select failures from jobs where kind = 'draw'"))[0]?.failures ?? 0;

describe.each(PLATFORMS)('on %s', (on) => {
  test('a card outlasts an outage, and so does its last edit', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    let end = chat.outage();
    const call = await biller.submit();
    await until(async () => expect(await failures(world)).toBeGreaterThan(0));
    end();
    await chat.as('ana').click(await chat.card('billing', /INV-1001.*\[Approve\]/s), 'Approve');
    await world.settled();

    end = chat.outage();
    await biller.claim(call);
    await biller.report(call);
    await until(async () => expect(await failures(world)).toBeGreaterThan(0));
    end();
    await chat.card('billing', 'Completed');
    expect(chat.cards('billing')).toHaveLength(1);
  });

  test('a channel that cannot be reached is named in the record, and the approvers are asked directly', async () => {
    const { biller, chat } = await startWorld({ on });
    if (on === 'slack') chat.sim.changeChannel('CBILLING', { botAbsent: true });
    else await chat.sim.uninstall(chat.channels.billing);
    const call = await biller.submit();
    await until(async () =>
      expect((await biller.read(call)).undelivered).toEqual([
        expect.stringContaining(`${on} channel billing`),
      ]),
    );
    await chat.as('ben').click(await chat.card('@ben', REFUND.invoice), 'Approve');
    await chat.card('@ana', 'Approved by ben');
  });
});

test('Slack’s Retry-After is waited out, with no request in between', async () => {
  const { biller, slack } = await startWorld();
  slack.sim.fail({ method: 'chat.postMessage', kind: 'rate_limit', seconds: 2 });
  const start = Date.now();
  await biller.submit();
  await biller.submit({ args: { ...REFUND, invoice: 'INV-2' } });
  await slack.card('billing');
  expect(Date.now() - start).toBeGreaterThanOrEqual(2_000);
  await Promise.all([slack.card('billing', REFUND.invoice), slack.card('billing', 'INV-2')]);
  expect(slack.sim.requests.filter(({ method }) => method === 'chat.postMessage')).toHaveLength(3);
});

test.each([
  ['a dropped connection', { kind: 'drop', applied: true }],
  ['a 500', { kind: 'http', status: 500, applied: true }],
])('a Slack post that landed before %s is found, not posted again', async (_, fault) => {
  const world = await startWorld();
  world.slack.sim.fail({ method: 'chat.postMessage', ...fault });
  const call = await world.biller.submit();
  await world.slack.card('billing');
  await world.biller.withdraw(call);
  await world.slack.card('billing', 'Cancelled');
  await world.settled();
  expect(world.slack.cards('billing')).toHaveLength(1);
});

test.each([
  ['was posted again', 2],
  ['is no longer wanted', 1],
])('a Slack post that lands after it was looked for is kept true, when the card %s', async (_, copies) => {
  const world = await startWorld();
  const { biller, slack } = world;
  const land = slack.sim.fail({ method: 'chat.postMessage', kind: 'stall' });
  const call = await biller.submit();
  await until(() => expect(slack.sim.requests.map(({ method }) => method)).toContain('chat.postMessage'));
  if (copies === 2) await slack.card('billing', REFUND.invoice, 40_000);
  await biller.withdraw(call);
  await world.settled();
  land();
  await slack.card('billing', 'asks to run');
  await world.advance(60_000);
  await until(() =>
    expect(slack.cards('billing').map(({ buttons }) => buttons)).toEqual(Array(copies).fill([])),
  );
});

test('a Teams post whose answer was lost is posted again, and the orphan is kept true once it is pressed', async () => {
  const world = await startWorld({ on: 'teams' });
  const { teams } = world;
  teams.sim.faults.add({ on: 'post', drop: true, applied: true });
  await world.biller.submit();
  await until(() => expect(teams.cards('billing')).toHaveLength(2));
  await world.settled();
  await teams.as('ana').click(teams.cards('billing')[0], 'Approve');
  await until(() => expect(teams.cards('billing').map(({ buttons }) => buttons)).toEqual([[], []]));
});

test('where the Teams app is not installed for an approver, the record and the check say so, and the channel gets a bare notice', async () => {
  const world = await startWorld({ on: 'teams', config: { agents: { biller: { deliver: 'direct' } } } });
  const { biller, teams } = world;
  await teams.sim.uninstall(teams.people.ben.chat);
  const call = await biller.submit();
  await teams.card('@ana', REFUND.invoice);
  const notice = await teams.card('billing', 'biller asks');
  expect(notice.text).not.toContain(REFUND.invoice);
  await until(async () =>
    expect((await biller.read(call)).undelivered).toEqual(['teams chat with ben: app_not_installed']),
  );
  expect((await world.admin.get('/admin/diagnosis')).problems).toEqual([expect.stringContaining('ben')]);
  expect((await teams.as('ben').press(notice, 'Review')).text).toContain(REFUND.invoice);
});

test('with no chat platform, the record says that nobody was asked', async () => {
  const { biller } = await startWorld({ on: [] });
  const call = await biller.submit();
  await until(async () =>
    expect((await biller.read(call)).undelivered).toEqual([expect.stringContaining('nobody')]),
  );
});

test('a burst whose summary cannot be posted says so in each record, and reaches the approvers directly', async () => {
  const { biller, slack } = await startWorld();
  slack.sim.changeChannel('CBILLING', { botAbsent: true });
  let last;
  for (let count = 0; count < 22; count++) last = await biller.submit();
  await slack.card('@ben', '2 more calls waiting');
  await until(async () =>
    expect((await biller.read(last)).undelivered).toEqual([expect.stringContaining('slack channel billing')]),
  );
});

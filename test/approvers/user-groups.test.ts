import { expect, test } from 'vitest';
import { postgresAvailable } from '../support/database.ts';
import { slackUser } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';
import { MINUTE, openReview } from './support.ts';

const refund = (invoice) => ({ args: { invoice, amount: 120, memo: 'for approvers only' } });
const lookups = ({ slack }) => slack.sim.requests.filter(({ method }) => method.startsWith('usergroups.'));
const breakLookups = ({ slack }) =>
  slack.sim.fail({ method: 'usergroups.list', kind: 'error', error: 'internal_error', times: Infinity });

/** cy has rights only through the user group, and ben by name. */
const start = (config = {}) =>
  startWorld({
    on: PLATFORMS,
    slack: { groups: { SONCALL: [slackUser('cy')] } },
    config: {
      groups: { oncall: { slack_group: 'SONCALL' } },
      agents: { biller: { approvers: ['oncall', 'ben'], deliver: 'both' } },
      ...config,
    },
  });

test('stale membership permits nothing and shows nothing, and what it approved goes on once Slack answers', async () => {
  const world = await start();
  const { biller, slack, teams } = world;
  const via = world.database.kind === 'postgres' ? await world.addReplica() : world;
  const [approved, waiting] = [await biller.submit(refund('INV-1')), await biller.submit(refund('INV-2'))];
  await slack.as('cy').click(await slack.card('@cy', 'INV-1'), 'Approve');
  await slack.card('billing', 'Approved by cy');
  await slack.as('cy').raw.openHome();
  await until(() => expect(slack.as('cy').raw.home.text).toContain('INV-2'));
  await teams.card('@cy', /INV-2.*for approvers only/s);

  const mend = breakLookups(world);
  await world.advance(2 * MINUTE);
  expect(await world.agent('biller', via).claim(approved)).toMatchObject({ http: 503, code: 'unavailable' });
  await slack.card('billing', /INV-1.*On hold.*Slack has not confirmed/s);
  for (const chat of [slack, teams]) {
    const cy = chat.as('cy');
    const card = await chat.card('billing', 'INV-2');
    for (const answer of [
      await cy.press(card, 'Review', { via }),
      await cy.press(card, 'Deny', { via }),
      await cy.type('billing', 'pause biller', { via }),
    ]) {
      expect(answer.text).toContain('Slack did not say who is in oncall');
      expect(answer.text).not.toContain('for approvers only');
    }
    await until(() =>
      expect(JSON.stringify(chat.cards('@cy').map(({ text }) => text))).not.toContain('INV-'),
    );
  }
  await until(() => expect(slack.as('cy').raw.home.text).not.toContain('INV-2'));
  expect(world.logs.join('')).toMatch(/"code":"internal_error".*did not say who is in its user groups/);

  const review = await teams.as('ben').press(await teams.card('billing', 'INV-2'), 'Review');
  await teams.as('ben').press(review, 'Approve');
  expect((await biller.claim(waiting)).state).toBe('running');

  mend();
  await world.advance(MINUTE / 2);
  expect((await world.agent('biller', via).claim(approved)).state).toBe('running');
  await teams.card('@cy', /INV-1.*for approvers only/s);
});

test('a grant allows nothing while its giver is unconfirmed, and what it allowed is voided only once they are gone', async () => {
  const world = await start();
  const { biller, slack } = world;
  await biller.submit(refund('INV-1'));
  const cy = slack.as('cy');
  const form = await cy.press(await openReview(slack, 'cy'), 'Allow more like it');
  const inputs = { covers: 'resource', minutes: '480', uses: '20' };
  await cy.press(await cy.press(form, 'Preview', { inputs }), 'Approve and allow');
  const granted = await biller.submit(refund('INV-1'));
  expect(granted.snapshot.approval_mode).toBe('grant');

  const mend = breakLookups(world);
  // What Slack said a moment ago is known to be wrong, so it does not get its minute.
  await slack.sim.setGroup('SONCALL', []);
  await until(async () => expect((await biller.submit(refund('INV-1'))).state).toBe('pending'));
  expect((await biller.claim(granted)).http).toBe(503);
  mend();
  await world.advance(MINUTE / 2);
  await until(async () => expect((await biller.read(granted)).state).toBe('cancelled'));
});

test('membership lapses by the clock, before anything has swept', async () => {
  const world = await start();
  const { biller, slack } = world;
  const call = await biller.submit(refund('INV-1'));
  await slack.as('cy').click(await slack.card('@cy', 'INV-1'), 'Approve');
  await slack.card('billing', 'Approved by cy');
  breakLookups(world);
  await world.sql('update setup set groups_confirmed_at = groups_confirmed_at - 7 * 86400000');
  await world.replicas[0].core.pulse();
  expect((await biller.claim(call)).http).toBe(503);
});

test('an admin by user group is told of a change that came while Slack did not answer', async () => {
  const world = await start({ admins: ['oncall'] });
  const mend = breakLookups(world);
  await world.advance(2 * MINUTE);
  await world.reload({ denials_last: '5m' });
  await world.settled();
  expect(world.teams.cards('@cy')).toEqual([]);
  mend();
  await world.advance(MINUTE / 2);
  await world.advance(MINUTE / 2);
  await world.teams.card('@cy', 'config changed');
});

test.skipIf(!postgresAvailable)('fifty groups and three replicas cost one request', async () => {
  const ids = Array.from({ length: 50 }, (_, index) => `STEAM${index}`);
  const world = await startWorld({
    database: 'postgres',
    slack: { rateLimits: true, groups: Object.fromEntries(ids.map((id) => [id, [slackUser('cy')]])) },
    config: {
      groups: Object.fromEntries(ids.map((id) => [id.toLowerCase(), { slack_group: id }])),
      agents: { biller: { approvers: ['steam49'] } },
    },
  });
  const { biller, slack } = world;
  await world.addReplica();
  const via = await world.addReplica();
  const call = await biller.submit();
  const card = await slack.card('billing');

  const before = lookups(world).length;
  await slack.sim.setGroup('SUNNAMED', []);
  await world.advance(MINUTE / 2);
  await slack.as('cy').click(card, 'Approve', { via });
  expect((await biller.claim(call, { wait: 10 })).state).toBe('running');
  expect(lookups(world).length - before).toBe(1);
});

import { describe, expect, test } from 'vitest';
import { Directory } from '../../src/config/directory.ts';
import { approvals } from '../../src/rules/calls/tally.ts';
import { idsOf, slackUser, teamsUser } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';
import { MINUTE, openReview, reaches, refundRule } from './support.ts';

const ofTwo = refundRule({ quorum: 2, approvers: ['ana', 'ben', 'cy'] });

test('one person pressing Approve on both platforms is one vote', async () => {
  const { biller, slack, teams } = await startWorld({
    on: PLATFORMS,
    config: ofTwo,
    slack: { rateLimits: true },
    teams: { rateLimits: true },
  });
  const call = await biller.submit();
  const answers = await Promise.all(
    [slack, teams].map(async (chat) => chat.as('ana').press(await chat.card('billing'), 'Approve')),
  );
  expect(answers.filter(({ text }) => text.includes('already counted'))).toHaveLength(1);
  expect(await biller.read(call)).toMatchObject({ state: 'pending', votes: [{ person: 'ana' }] });
  await slack.card('billing', 'It needs 2 people and has 1. Approved by ana.');
  await teams.as('ben').click(await teams.card('billing', 'Approved by ana.'), 'Approve');
  expect((await biller.claim(call)).state).toBe('running');
  await slack.card('billing', 'Approved by ana and ben.');
});

test('a quorum that cannot be reached is a config error', async () => {
  await expect(startWorld({ config: refundRule({ quorum: 3 }) })).rejects.toThrow(
    /a quorum of 3 cannot be reached/,
  );
});

describe.each(PLATFORMS)('on %s', (on) => {
  const approve = async (chat, name) => chat.as(name).press(await chat.card('billing'), 'Approve');

  test('an approver removed before the claim no longer counts', async () => {
    const world = await startWorld({ on, config: ofTwo, [on]: { rateLimits: true } });
    const { biller, chat } = world;
    const call = await biller.submit();
    await approve(chat, 'cy');
    await chat.as('ben').click(await chat.card('billing'), 'Approve');
    await reaches(biller, call, 'allowed');
    await world.reload(refundRule({ quorum: 2, approvers: ['ana', 'ben'] }));
    expect(await biller.claim(call)).toMatchObject({ http: 409, code: 'cancelled' });
    await chat.card('billing', 'no longer enough');
  });

  test('a Deny before quorum is final, and someone who is counted is offered no second Approve', async () => {
    const { biller, chat } = await startWorld({ on, config: ofTwo });
    const call = await biller.submit();
    await approve(chat, 'ana');
    expect((await openReview(chat, 'ana')).buttons).not.toContain('Approve');
    await chat.as('ben').click(await chat.card('billing'), 'Deny');
    await reaches(biller, call, 'denied');
  });

  test('after the quorum is lowered, the person who had approved can finish', async () => {
    const world = await startWorld({ on, config: ofTwo });
    const call = await world.biller.submit();
    await approve(world.chat, 'ana');
    await world.reload(refundRule({ approvers: ['ana'] }));
    await world.chat.as('ana').click(await world.chat.card('billing'), 'Approve');
    expect((await reaches(world.biller, call, 'allowed')).votes).toHaveLength(1);
  });

  test('a rule can exclude the person who asked for the work', async () => {
    const { biller, chat } = await startWorld({ on, config: refundRule({ exclude_requester: true }) });
    const task = await biller.startTask({ owner: 'ben' });
    const call = await biller.submit(task.within);
    const card = await chat.card('billing', 'Not ben, who asked for the work');
    expect((await chat.as('ben').press(card, 'Approve')).text).toContain('someone else must answer');
    await chat.as('ana').click(card, 'Approve');
    await reaches(biller, call, 'allowed');
  });
});

describe('a Slack user group', () => {
  const start = (members) =>
    startWorld({
      on: PLATFORMS,
      slack: { groups: { SONCALL: members.map(slackUser) } },
      config: { groups: { oncall: { slack_group: 'SONCALL' } }, ...refundRule({ approvers: ['oncall'] }) },
    });

  test('approves on either platform, for as long as the person is in it', async () => {
    const { biller, slack, teams } = await start(['cy']);
    const call = await biller.submit();
    const card = await slack.card('billing');
    expect(card.text).toMatch(/@\w*oncall may answer/i);
    expect((await slack.as('ben').press(card, 'Approve')).text).toContain('not an approver');
    await teams.as('cy').click(await teams.card('billing'), 'Approve');
    await reaches(biller, call, 'allowed');
    await slack.sim.setGroup('SONCALL', [slackUser('ben')]);
    await reaches(biller, call, 'cancelled');
  });

  test('is asked about at the click, even if Slack never announced the change', async () => {
    const { biller, slack } = await start(['cy']);
    const call = await biller.submit();
    const card = await slack.card('billing');
    await slack.sim.setGroup('SONCALL', [slackUser('ben')], { silently: true });
    // Slack's answer is kept for five seconds. Opening Review is a click that decides nothing.
    await until(async () =>
      expect((await slack.as('cy').press(card, 'More')).text).toContain('not an approver'),
    );
    expect((await slack.as('cy').press(card, 'Approve')).text).toContain('not an approver');
    expect((await biller.read(call)).state).toBe('pending');
  });

  test('approves nothing while Slack cannot say who is in it', async () => {
    const world = await start(['cy']);
    const { biller, slack, teams } = world;
    const call = await biller.submit();
    const card = await teams.card('billing');
    slack.outage();
    // The announcement drops what Slack last said, and the lookup that follows it fails.
    await slack.sim.setGroup('SONCALL', [slackUser('cy'), slackUser('ben')]);
    await world.advance(2 * MINUTE);
    expect((await teams.as('cy').press(card, 'Approve')).text).toContain(
      'Slack did not say who is in oncall',
    );
    expect((await biller.read(call)).state).toBe('pending');
  });
});

test.each([
  [['both', 'on-slack', 'on-teams'], 3],
  [['both', 'slack:U1', 'slack:U2'], 3],
  [['on-slack', 'slack:U1'], 2],
  [['on-teams', 'slack:U1'], 1],
  [['on-teams', 'slack:U1', 'slack:U2'], 2],
  [['on-slack', 'teams:1'], 1],
  [['on-teams', 'teams:1'], 2],
  [['slack:U1', 'teams:1'], 1],
  [['teams:1', 'teams:2'], 2],
])('approvals from %j surely come from %i people', (people, count) => {
  const named = { both: idsOf('ana'), 'on-slack': { slack: 'UBEN' }, 'on-teams': { teams: teamsUser('cy') } };
  const directory = new Directory({ people: named, groups: {}, channels: {} }, {});
  const votes = people.map((person) => ({ person, vote: 'approve' }));
  expect(approvals({ directory }, { approvers: people }, votes)).toBe(count);
});

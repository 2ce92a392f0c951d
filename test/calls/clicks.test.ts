import { describe, expect, test } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

describe.each(PLATFORMS)('on %s', (on) => {
  test('a click by anyone but an approver changes nothing, and they are told why', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const call = await biller.submit();
    const card = await chat.card('billing');
    const pressed = { ...card, raw: on === 'teams' ? { card: card.raw.content.card } : card.raw };
    const approve = chat.actionOf(pressed, 'Approve');
    expect((await chat.as('cy').press(card, 'Approve')).text).toContain('not an approver');
    expect((await chat.as('cy').press(card, 'Deny')).text).toContain('not an approver');
    expect((await chat.as('cy').press(card, 'More')).text).toContain('cannot open it');
    await chat.share('billing');
    expect((await chat.as('fay').forge(card, approve)).text).toContain('another organisation');
    expect(await biller.read(call)).toMatchObject({ state: 'pending', votes: [] });
    expect((await world.history(call.ref)).filter((type) => type === 'call.refused')).toHaveLength(2);
  });

  test('the first decision stands, and a click after expiry is refused', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const call = await biller.submit();
    const card = await chat.card('billing');
    const approve = chat.actionOf(card, 'Approve');
    await chat.as('ana').click(card, 'Deny');
    expect((await chat.as('ben').forge(card, approve)).text).toContain('ana already denied');
    expect(await biller.read(call)).toMatchObject({
      state: 'denied',
      votes: [{ person: 'ana', vote: 'deny' }],
    });
    expect(await world.history(call.ref)).toContain('call.refused');

    const late = await biller.submit({ args: { ...REFUND, invoice: 'INV-LATE' } });
    const lateCard = await chat.card('billing', 'INV-LATE');
    const lateApprove = chat.actionOf(lateCard, 'Approve');
    await world.advance(25 * 3_600_000);
    expect((await chat.as('ben').forge(lateCard, lateApprove)).text).toContain('expired');
    expect(await biller.read(late)).toMatchObject({ state: 'expired', votes: [] });
  });

  test('an Approve made up for a card that showed only Review is refused', async () => {
    const { biller, chat } = await startWorld({ on });
    const other = await biller.submit({ args: { ...REFUND, invoice: 'INV-WHOLE' } });
    const call = await biller.submit({ args: { ...REFUND, memo: 'unseen' } });
    const card = await chat.card('billing', REFUND.invoice);
    const deny = chat.actionOf(card, 'Deny');
    const forgeries = [
      deny.replace('deny', 'approve'),
      `approve:${call.ref}`,
      chat.actionOf(await chat.card('billing', 'INV-WHOLE'), 'Approve').replace(other.ref, call.ref),
      chat.actionOf(card, 'Review').replace(':0:', ':9:'),
      // What ana was shown is no licence for ben.
      chat.actionOf(await chat.as('ana').press(card, 'Review'), 'Approve'),
    ];
    for (const forged of forgeries)
      expect((await chat.as('ben').forge(card, forged)).text).toContain('nothing was changed');
    expect(await biller.read(call)).toMatchObject({ state: 'pending', votes: [] });
  });

  test('the private view can pause the agent', async () => {
    const { biller, chat } = await startWorld({ on });
    await biller.submit();
    const dialog = await chat.as('ben').press(await chat.card('billing'), 'More');
    expect((await chat.as('ben').press(dialog, 'Pause biller')).text).toContain('Paused biller');
    expect(await biller.submit()).toMatchObject({ http: 409, code: 'paused' });
  });
});

test('a Slack click with a bad signature, or from another workspace, decides nothing', async () => {
  const { biller, slack } = await startWorld();
  const call = await biller.submit();
  const { raw: card } = await slack.card('billing');
  const ana = slack.as('ana').raw;
  expect((await ana.press(card, 'Approve', { signingSecret: 'another-secret' })).status).toBe(401);
  await ana.press(card, 'Approve', { team: 'T0ELSEWHERE' });
  await slack.sim.until(() => ana.sees('CBILLING').includes('another organisation'));
  expect(await biller.read(call)).toMatchObject({ state: 'pending', votes: [] });
});

test('a call is approved over Socket Mode, with no public address', async () => {
  const { biller, slack } = await startWorld({ slack: { transport: 'socket' } });
  const call = await biller.submit();
  await slack.as('ana').click(await slack.card('billing'), 'Approve');
  expect((await biller.claim(call, { wait: 10 })).http).toBe(200);
  expect((await slack.as('ana').type('billing', 'whoami')).text).toContain('You are ana');
});

test('a call for a channel on both platforms has a card on each, and an answer on either closes both', async () => {
  const { biller, slack, teams } = await startWorld({ on: PLATFORMS });
  for (const [invoice, chat] of [
    ['INV-1', slack],
    ['INV-2', teams],
  ]) {
    const call = await biller.submit({ args: { ...REFUND, invoice } });
    await Promise.all([slack.card('billing', invoice), teams.card('billing', invoice)]);
    await chat.as('ana').click(await chat.card('billing', invoice), 'Approve');
    for (const each of [slack, teams])
      expect((await each.card('billing', new RegExp(`${invoice}.*Approved by ana`, 's'))).buttons).toEqual(
        [],
      );
    expect((await biller.read(call)).votes).toHaveLength(1);
  }
});

test('a Teams invoke that is delivered twice acts once', async () => {
  const world = await startWorld({ on: 'teams' });
  const call = await world.biller.submit();
  const outcome = await world.teams.as('ana').click(await world.teams.card('billing'), 'Approve');
  expect((await outcome.redeliver()).error).toBeUndefined();
  expect((await world.history(call.ref)).filter((type) => type !== 'call.shown')).toEqual([
    'call.pending',
    'call.allowed',
  ]);
});

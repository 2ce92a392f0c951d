import { describe, expect, test } from 'vitest';
import { PLATFORMS, startWorld, until } from '../support/world.ts';
import { MINUTE, openReview, reaches, refund, refundRule } from './support.ts';

describe.each(PLATFORMS)('on %s', (on) => {
  test('there is one reminder, and silence never approves', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const call = await biller.submit();
    await world.advance(59 * MINUTE);
    await world.settled();
    expect(chat.cards('billing')).toHaveLength(1);
    await world.advance(2 * MINUTE);
    expect((await chat.card('billing', 'Still waiting')).buttons).toEqual(['Review']);

    await world.advance(20 * 60 * MINUTE);
    await world.advance(3 * 60 * MINUTE);
    expect(await reaches(biller, call, 'expired')).toMatchObject({ decision: { decision: 'deny' } });
    await world.settled();
    expect(chat.cards('billing').map(({ buttons }) => buttons)).toEqual([[], []]);
  });

  test('escalation brings in more people at its time, and not before', async () => {
    const config = refundRule({ remind_after: 'never', escalate_to: ['cy'], escalate_after: '2h' });
    const world = await startWorld({ on, config });
    const { biller, chat } = world;
    const call = await biller.submit();
    expect((await chat.as('cy').press(await chat.card('billing'), 'Approve')).text).toContain(
      'not an approver',
    );
    await world.advance(121 * MINUTE);
    await chat.as('cy').click(await chat.card('@cy', 'INV-1001'), 'Approve');
    expect((await biller.claim(call, { wait: 10 })).state).toBe('running');
    await chat.card('@cy', 'Approved by cy');
    await world.settled();
    expect(chat.cards('billing')).toHaveLength(1);
  });

  test('a denied call is denied again for a while, with the same note and no card', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    await biller.submit();
    await chat
      .as('ana')
      .press(await openReview(chat, 'ana'), 'Deny', { inputs: { note: 'Ask the customer' } });
    const again = await biller.submit({ args: { amount: 120, invoice: 'INV-1001' }, summary: 'Please' });
    expect(again).toMatchObject({ http: 201, state: 'denied', note: 'Ask the customer' });
    await world.settled();
    expect(chat.cards('billing')).toHaveLength(1);

    expect((await biller.submit(refund('INV-1001', 119))).state).toBe('pending');
    await world.advance(11 * MINUTE);
    expect((await biller.submit()).state).toBe('pending');
  });

  test('the inbox shows what waits for me, oldest first, with my tasks', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    await biller.startTask({ outcome: 'Close the month' });
    const first = await biller.submit(refund('INV-OLD'));
    await world.advance(5 * MINUTE);
    await biller.submit(refund('INV-NEW'));
    await world.agent('helper').submit({ tool: 'notes.write', args: {} });

    const inbox = await chat.as('ana').type('@ana', 'approvals');
    expect(inbox.text).toMatch(
      /refunds.create · INV-OLD\nWaiting for 5 min.*INV-NEW.*Your tasks.*Close the month/s,
    );
    expect(inbox.text).not.toContain('helper');
    expect((await chat.as('cy').type('@cy', 'approvals')).text).not.toMatch(/biller|INV/);
    await chat.as('ana').press(await chat.as('ana').press(inbox, 'Review'), 'Approve');
    await reaches(biller, first, 'allowed');
    expect((await chat.as('ana').type('@ana', 'approvals')).text).not.toContain('INV-OLD');
  });
});

test('Slack’s Home tab is the inbox, and stays true after an answer from it', async () => {
  const { biller, chat } = await startWorld();
  await biller.submit();
  const ana = chat.as('ana').raw;
  await ana.openHome();
  await until(() => expect(ana.home?.text).toContain('INV-1001'));
  await ana.press(ana.home, 'Review');
  await until(() => expect(ana.modal?.text).toContain('INV-1001'));
  await ana.submit();
  await until(() => expect(ana.home.text).toContain('No call waits for your answer'));
});

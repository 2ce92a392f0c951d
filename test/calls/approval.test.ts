import { describe, expect, test } from 'vitest';
import { PLATFORMS, startWorld } from '../support/world.ts';

describe.each(PLATFORMS)('on %s', (on) => {
  test('an approval wakes the waiting claim, and the card follows the call to its end', async () => {
    const { biller, chat } = await startWorld({ on });
    const call = await biller.submit();
    expect(call).toMatchObject({ http: 201, state: 'pending', decision: { decision: 'ask' } });
    const claim = biller.claim(call, { wait: 30 });

    const card = await chat.card('billing', 'biller asks to run refunds.create');
    expect(card.buttons).toEqual(['Approve', 'Deny', 'More']);
    for (const shown of ['Returns money', 'INV-1001', '120', 'may answer', 'it is denied at'])
      expect(card.text).toContain(shown);
    await chat.as('ben').click(card, 'Approve');

    expect(await claim).toMatchObject({
      http: 200,
      state: 'running',
      decision: { ...call.decision, decision: 'allow' },
    });
    await chat.card('billing', 'Running');
    expect(await biller.report(call)).toMatchObject({ http: 200, state: 'completed' });
    const done = await chat.card('billing', 'Completed');
    expect(done.text).toContain('Approved by ben');
    expect(done.buttons).toEqual([]);
    expect(chat.cards('billing')).toHaveLength(1);
  });

  test('a call that the card cannot show whole is approved or denied in Review, with a note', async () => {
    const { biller, chat } = await startWorld({ on });
    const call = await biller.submit({
      args: { invoice: 'INV-1001', amount: 120, memo: 'for the approvers only' },
    });
    const card = await chat.card('billing');
    expect(card.buttons).toEqual(['Review', 'Deny']);
    expect(card.text).not.toMatch(/memo|approvers only/);

    const dialog = await chat.as('ana').press(card, 'Review');
    expect(dialog.text).toContain('for the approvers only');
    const answer = await chat.as('ana').press(dialog, 'Deny', { inputs: { note: 'Ask the customer first' } });
    expect(answer.text).toContain('Denied');
    expect(await biller.read(call)).toMatchObject({ state: 'denied', note: 'Ask the customer first' });
    expect((await chat.card('billing', 'Denied by ana')).text).not.toContain('Ask the customer');
  });
});

import { expect, test } from 'vitest';
import { auditorOf, signoff } from '../audit/support.ts';
import { startWorld, until } from '../support/world.ts';
import { answer, refund } from './support.ts';

test('the report counts real cards, on its page and privately for an admin in Slack and Teams', async () => {
  const rules = [{ name: 'refunds', tools: 'refunds.create', decision: 'ask', expires_in: '1h' }];
  const world = await startWorld({ on: ['slack', 'teams'], config: { rules } });
  const { biller } = world;
  for (let amount = 71; amount <= 80; amount++)
    await answer(world, await biller.submit(refund(amount)), 'Approve');
  await answer(world, await biller.submit(refund(500)), 'Deny');
  await biller.submit(refund(600));
  await biller.submit({ ...refund(5), ...(await biller.startTask({ channel: null })).within });
  await world.advance(2 * 3_600_000);
  await world.reload({ rules: [{ tools: 'invoices.list', decision: 'allow' }, ...rules] });

  const { code, text: page } = await signoff(auditorOf(world), 'report');
  expect(code).toBe(0);
  expect(page.replace(/<[^>]*>/g, '')).toMatch(
    /Rule refunds 12 cards.*83% approved8% denied– edited8% expired/s,
  );
  expect(page).toMatch(
    /amount up to 80.*saved 10 cards, or 83%.*against 1 denied call.*args.amount &lt;= 80.*just before rule refunds/s,
  );

  for (const chat of [world.slack, world.teams]) {
    expect((await chat.as('ben').type('@ben', 'report')).text).toContain('Only an admin');
    const shown = await until(async () => {
      const typed = await chat.as('ana').type('billing', 'report');
      const isOpener = typed.buttons.includes('Open the report');
      const screen = isOpener ? await chat.as('ana').press(typed, 'Open the report') : typed;
      expect(screen.text).not.toContain('still counting');
      return screen.text;
    });
    expect(shown).toMatch(/12, of 12 calls.*Rule refunds.*saved 10 cards.*args.amount <= 80/s);
    expect(
      chat
        .cards('billing')
        .map(({ text }) => text)
        .join(),
    ).not.toContain('saved 10');
  }
});

import { describe, expect, test } from 'vitest';
import { PLATFORMS, startWorld, until } from '../support/world.ts';
import { refund, times } from './support.ts';

const invoicesOn = ({ text }) => text.match(/INV-\d+/g) ?? [];
const summaryIn = (chat) => chat.card('billing', /biller has \d+ more calls? waiting/);

describe.each(PLATFORMS)('under the rate limits of %s', (on) => {
  const start = () => startWorld({ on, [on]: { rateLimits: true } });

  test('200 calls at once are reachable within five seconds, delay nobody else, and end with one cancel', async () => {
    const world = await start();
    const { biller, chat } = world;
    const ana = chat.as('ana');
    const calls = await times(200, (index) => biller.submit(refund(`INV-${index}`)));
    const began = performance.now();
    await world.agent('helper').submit({ tool: 'notes.write', args: { text: 'meanwhile' } });
    const [summary] = await Promise.all([summaryIn(chat), chat.card('support', 'meanwhile')]);
    expect(performance.now() - began).toBeLessThan(5_000);

    let page = await ana.press(summary, 'Review');
    const reached = invoicesOn(page);
    while (page.buttons.includes('Next')) {
      page = await ana.press(page, 'Next');
      reached.push(...invoicesOn(page));
    }
    expect(reached.toSorted()).toEqual(calls.map(({ call }) => call.args.invoice).toSorted());

    const stale = chat.cards('billing').find(({ buttons }) => buttons.includes('Approve'));
    const approve = chat.actionOf(stale, 'Approve');
    await chat.as('ben').type('@ben', 'cancel biller');
    expect(await world.sql("select distinct state from calls where agent = 'biller'")).toEqual([
      { state: 'cancelled' },
    ]);
    expect((await ana.press(page, 'Approve these')).text).toContain('You approved 0 calls');
    expect((await ana.forge(stale, approve)).text).toContain('cancelled');
    await chat.card('billing', 'is over');
    expect(chat.cards('billing').length).toBeLessThanOrEqual(22);
  }, 90_000);

  test('a quiet agent in a noisy one’s channel is still reachable within five seconds', async () => {
    const world = await startWorld({
      on,
      [on]: { rateLimits: true },
      config: { agents: { helper: { channel: 'billing' } } },
    });
    await times(40, (index) => world.biller.submit(refund(`INV-${index}`)));
    await world.agent('helper').submit({ tool: 'notes.write', args: {} });
    const began = performance.now();
    await world.chat.card('billing', /helper (asks|has)/);
    expect(performance.now() - began).toBeLessThan(5_000);
  });

  test('“Approve these” covers exactly the calls shown whole on its page', async () => {
    const world = await start();
    const { biller, chat } = world;
    const ana = chat.as('ana');
    await biller.submit({ args: { invoice: 'LONG', amount: 120, memo: 'word '.repeat(600) } });
    await biller.submit({ tool: 'invoices.delete', args: { invoice: 'GONE' } });
    await times(22, (index) => biller.submit(refund(`INV-${index}`)));
    const allowed = async () =>
      (await world.sql("select document->'args'->>'invoice' as invoice from calls where state = 'allowed'"))
        .map(({ invoice }) => invoice)
        .sort();

    let page = await ana.press(await summaryIn(chat), 'Review');
    expect(page.text.match(/needs a Review of its own/g)).toHaveLength(2);
    const shown = invoicesOn(page);
    page = await ana.press(page, 'Approve these');
    expect(await allowed()).toEqual(shown.toSorted());

    while (page.buttons.includes('Next')) page = await ana.press(page, 'Next');
    const late = await biller.submit(refund('INV-999'));
    shown.push(...invoicesOn(page));
    page = await ana.press(page, 'Approve these');
    expect(await allowed()).toEqual(shown.toSorted());
    expect(invoicesOn(page)).toEqual(['INV-999']);
    await ana.press(page, 'Deny');
    expect((await biller.read(late)).state).toBe('denied');
  });
});

test.each(PLATFORMS)(
  'on %s, calls past an agent’s twentieth fold into one summary, which keeps count',
  async (on) => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const calls = [];
    for (let index = 0; index < 23; index++) calls.push(await biller.submit(refund(`INV-${index}`)));
    await chat.card('billing', 'biller has 3 more calls waiting');
    await biller.withdraw(calls[22]);
    await chat.card('billing', 'biller has 2 more calls waiting');
    await until(() => expect(chat.cards('billing')).toHaveLength(21));
  },
);

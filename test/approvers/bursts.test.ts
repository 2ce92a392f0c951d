import { describe, expect, test } from 'vitest';
import { PLATFORMS, startWorld, until } from '../support/world.ts';
import { MINUTE, refund, times } from './support.ts';

const invoicesOn = ({ text }) => [...new Set(text.match(/INV-\d+/g) ?? [])];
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
    page = await ana.press(page, 'Next');
    expect(invoicesOn(page)).toEqual(['INV-999']);
    page = await ana.press(page, 'Deny');
    expect((await biller.read(late)).state).toBe('denied');
    expect(page.text).toContain('12 calls wait before this page');
    expect(page.text).not.toContain('Nothing more');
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

async function openList(on, count) {
  const world = await startWorld({ on });
  const { biller, chat } = world;
  const calls = [];
  for (let index = 0; index < count; index++) calls.push(await biller.submit(refund(`INV-${index}`)));
  const ana = chat.as('ana');
  const page = await ana.press(await ana.type('@ana', 'approvals'), `Review all ${count}`);
  const inState = async (state) =>
    (await world.sql(`select document->'args'->>'invoice' as invoice from calls where state = '${state}'`))
      .map(({ invoice }) => invoice)
      .sort();
  return { ...world, calls, ana, page, inState };
}

describe.each(PLATFORMS)('a page of calls on %s', (on) => {
  test('keeps its rows as they are answered, here or in a row’s Review, and takes in no other', async () => {
    const { ana, page: first, inState } = await openList(on, 12);
    const shown = invoicesOn(first);
    let page = await ana.press(first, 'Deny', { nth: 1 });
    expect(invoicesOn(page)).toEqual(shown);
    page = await ana.press(await ana.press(page, 'Review'), 'Back to the list');
    expect(invoicesOn(page)).toEqual(shown);
    const denied = await ana.press(await ana.press(page, 'Review'), 'Deny');
    page = await ana.press(denied, 'Back to the list');
    expect(invoicesOn(page)).toEqual(shown);
    expect(page.text).toContain('covers the 8 calls');

    page = await ana.press(page, 'Approve these');
    expect(page.text).toMatch(/You approved 8 calls.*2 calls wait after this page/s);
    expect(await inState('denied')).toEqual(shown.slice(0, 2));
    expect(await inState('pending')).toEqual(['INV-10', 'INV-11']);
  });

  test('“Deny the rest” says how many, asks first, and covers no call that came later', async () => {
    const { ana, biller, calls, page: first, inState } = await openList(on, 13);
    await biller.submit(refund('INV-999'));
    const page = await ana.press(first, 'Deny');
    expect(page.text).toContain('“Deny the rest” covers 12 calls');
    const question = await ana.press(page, 'Deny the rest');
    expect(question.text).toMatch(/12 × refunds.create.*leaves 1 call that arrived since/s);

    await biller.withdraw(calls[12]);
    const again = await ana.press(question, 'Deny 12 calls', { inputs: { note: 'Stop refunding' } });
    expect(again.text).toContain('Nothing was denied');
    expect(await inState('denied')).toEqual(['INV-0']);
    const done = await ana.press(again, 'Deny 11 calls');
    expect(done.text).toContain('You denied 11 calls.');
    expect(await inState('pending')).toEqual(['INV-999']);
    expect(await biller.read(calls[11])).toMatchObject({ state: 'denied', note: 'Stop refunding' });
    expect(invoicesOn(await ana.press(done, 'Back to the list'))).toEqual(['INV-999']);
  });
});

test.each(PLATFORMS)('on %s, “Cancel all” says what it will close, and asks first', async (on) => {
  const world = await startWorld({ on });
  const { biller, chat } = world;
  await biller.startTask();
  await biller.submit(refund('INV-SMALL', 5));
  for (let index = 0; index < 21; index++) await biller.submit(refund(`INV-${index}`));
  const summary = await summaryIn(chat);
  const open = async () => (await world.sql('select ref from calls where open')).length;
  const ana = chat.as('ana');

  expect((await chat.as('cy').press(summary, 'Cancel all')).text).toContain('Nothing was changed');
  const question = await ana.press(summary, 'Cancel all');
  expect(question.text).toContain(
    '1 task, 21 calls that wait for an answer and 1 allowed call that has not started',
  );
  expect((await ana.press(question, 'Keep the work')).buttons).toEqual([]);
  expect(await open()).toBe(22);
  const receipt = await ana.press(await ana.press(summary, 'Cancel all'), 'Yes, cancel all');
  expect(receipt.text).toContain('Cancelled the work of biller');
  expect(await open()).toBe(0);
});

test('each platform’s summary counts the calls that have no card there', async () => {
  const world = await startWorld({ on: PLATFORMS, slack: { rateLimits: true }, teams: { rateLimits: true } });
  await times(30, (index) => world.biller.submit(refund(`INV-${index}`)));
  const counted = (chat) => {
    const cards = chat.cards('billing');
    const more = cards.map(({ text }) => Number(/has (\d+) more call/.exec(text)?.[1] ?? 0));
    return { own: cards.flatMap(invoicesOn).length, more: Math.max(...more) };
  };
  await until(async () =>
    expect(await world.sql("select subject from jobs where kind = 'draw'")).toEqual([]),
  );
  const [slack, teams] = [world.slack, world.teams].map(counted);
  expect(slack.own).not.toBe(teams.own);
  expect([slack.own + slack.more, teams.own + teams.more]).toEqual([30, 30]);
});

test('a summary that stands in for reminders does not call them more calls', async () => {
  const world = await startWorld({ slack: { rateLimits: true } });
  for (let index = 0; index < 7; index++) {
    await world.biller.submit(refund(`INV-${index}`));
    await world.chat.card('billing', `INV-${index}`);
  }
  await world.advance(61 * MINUTE);
  await world.chat.card('billing', /Still waiting: \d calls? from biller/);
});

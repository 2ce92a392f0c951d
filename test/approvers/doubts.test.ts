import { describe, expect, test } from 'vitest';
import { PLATFORMS, startWorld, until } from '../support/world.ts';
import { MINUTE, refund, times } from './support.ts';

const FINDING = { inputs: { finding: 'yes', evidence: 'It is in the dashboard' } };

const invoicesOn = ({ text }) => [...new Set(text.match(/INV-\d+/g) ?? [])];
const titlesIn = (chat, place) => chat.cards(place).map(({ text }) => text.split('\n')[0]);
const alertsIn = (chat, place) =>
  titlesIn(chat, place).filter((title) => title.startsWith('Outcome unknown'));

/** A refund that a rule allows, and whose outcome the agent does not know. */
async function unknownWrite({ biller }, number, within = {}) {
  const call = await biller.submit({ ...refund(`INV-${number}`, 5), ...within, claim_id: 'attempt-1' });
  expect((await biller.report(call, 'unknown')).state).toBe('unknown');
  return call;
}

describe.each(PLATFORMS)('on %s', (on) => {
  test('150 unknown writes are two messages and a summary, from which each can be recorded', async () => {
    const world = await startWorld({ on, [on]: { rateLimits: true } });
    const { biller, chat } = world;
    const ben = chat.as('ben');
    const calls = await times(150, (number) => unknownWrite(world, number));
    const summary = await chat.card(
      'billing',
      /biller has 148 more writes of unknown outcome.*148 × refunds.create/s,
    );
    await world.settled();
    expect([alertsIn(chat, 'billing').length, chat.cards('billing').length]).toEqual([2, 3]);

    expect((await chat.as('cy').press(summary, 'Review')).text).not.toMatch(/INV-|\d+ writes/);
    let page = await ben.press(summary, 'Review');
    const reached = invoicesOn(page);
    while (page.buttons.includes('Next')) {
      page = await ben.press(page, 'Next');
      reached.push(...invoicesOn(page));
    }
    expect(reached.toSorted()).toEqual(calls.map(({ call }) => call.args.invoice).toSorted());

    const chosen = calls.find(({ call }) => call.args.invoice === invoicesOn(page)[3]);
    const recorded = await ben.press(await ben.press(page, 'Record outcome', { nth: 3 }), 'Record', FINDING);
    expect(await biller.read(chosen)).toMatchObject({ state: 'verified', result: { check: { by: 'ben' } } });
    expect(invoicesOn(await ben.press(recorded, 'Back to the list'))).toEqual(
      reached.slice(-10).toSpliced(3, 1),
    );
    await chat.card('billing', '147 more writes');

    await Promise.all(calls.map((call) => biller.report(call)));
    expect((await chat.card('billing', 'no longer in doubt')).buttons).toEqual([]);
    await world.settled();
    expect(chat.cards('billing')).toHaveLength(3);
  }, 90_000);

  test('private writes are summarised for their owner alone, and change nothing in the channel', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const { within } = await biller.startTask({ channel: null, owner: 'cy', notify: 'none' });
    const shared = await biller.startTask({ notify: 'none' });
    for (const number of [1, 2, 3, 4, 5]) await unknownWrite(world, number, within);
    for (const number of [6, 7, 8]) await unknownWrite(world, number, shared.within);
    const summary = await chat.card('billing', 'biller has 1 more write of');
    const hers = await chat.card('@cy', 'biller has 3 more writes of');
    await world.settled();

    expect([alertsIn(chat, 'billing').length, alertsIn(chat, '@cy').length]).toEqual([2, 2]);
    expect(JSON.stringify(chat.cards('billing').map(({ text }) => text))).not.toMatch(/INV-[1-5]|\bcy\b/i);
    const listed = await chat.as('ana').press(summary, 'Review');
    expect(listed.text).toContain('3 writes are in doubt');
    expect(invoicesOn(listed)).toEqual(['INV-6', 'INV-7', 'INV-8']);
    expect(invoicesOn(await chat.as('cy').press(hers, 'Review'))).toHaveLength(5);
  });

  test('tasks that wait on those writes post nothing more when they are cancelled', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    for (let number = 0; number < 12; number++)
      await unknownWrite(world, number, (await biller.startTask()).within);
    await world.admin.post('/admin/commands', { command: 'cancel', target: 'biller' });
    await world.advance(5 * MINUTE);
    await until(async () =>
      expect(await world.sql('select distinct state from tasks')).toEqual([
        { state: 'reconciliation_required' },
      ]),
    );
    await chat.card('billing', '10 more writes');
    await world.settled();
    expect(titlesIn(chat, 'billing').filter((title) => title.includes(': task '))).toHaveLength(2);
    expect(chat.cards('billing')).toHaveLength(5);
  });
});

test('doubts that were left open long ago do not keep a new one from its own message', async () => {
  const world = await startWorld();
  for (const number of [1, 2, 3]) await unknownWrite(world, number);
  await world.chat.card('billing', '1 more write');
  await world.advance(61 * MINUTE);
  await unknownWrite(world, 4);
  expect((await world.chat.card('billing', 'INV-4')).buttons).toContain('Record outcome');
});

import { describe, expect, test } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

const liveIn = ({ raw }) => raw.live ?? raw.seen.live;

describe.each(PLATFORMS)('on %s', (on) => {
  test('agent text is shown as it was written, and nothing in it fires', async () => {
    const { biller, chat } = await startWorld({ on });
    const harmless = {
      shout: '<!channel> @here <@UCY> <at>cy</at>',
      link: '<https://evil.example|bank.example> [bank](https://evil.example) www.evil.example',
      marks: '*bold* _slant_ `code` &lt; :tada: {{DATE(2030-01-01T00:00:00Z)}}',
      words: 'مرحبا שלום می‌خواهم 👩‍👩‍👧',
    };
    await biller.submit({
      tool: 'notes.write',
      args: { ...harmless, file: 'report\u202Efdp.exe', '<!everyone>': 'a\u200Bb' },
    });
    const card = await chat.card('billing');
    for (const value of Object.values(harmless)) expect(card.text).toContain(value);
    expect(card.text).toContain('report\\u{202E}fdp.exe');
    expect(card.text).toContain('"<!everyone>": a\\u{200B}b');
    expect(card.buttons).toContain('Approve');
    const { mentions, templates = [], ...rest } = liveIn(card);
    expect(templates.join()).not.toContain('2030');
    expect(mentions).toHaveLength(2);
    expect(Object.values(rest).flat()).toEqual([]);
  });

  test('a 500 kB argument is shown whole, in pages, with Approve on the last alone', async () => {
    const { biller, chat } = await startWorld({ on });
    const text = Array.from({ length: 50_000 }, (_, index) => `§${String(index).padStart(8, '0')};`).join('');
    const call = await biller.submit({ tool: 'notes.write', args: { text } });
    const card = await chat.card('billing', 'too long');
    expect(card.buttons).toEqual(['Review', 'Deny']);

    const ana = chat.as('ana');
    let page = await ana.press(card, 'Review');
    let read = '';
    for (;;) {
      read += page.text
        .split('\n')
        .filter((line) => /^[§\d;]+$/.test(line))
        .join('');
      if (!page.buttons.includes('Next')) break;
      expect(page.buttons).not.toContain('Approve');
      page = await ana.press(page, 'Next');
    }
    expect(read === text).toBe(true);
    await ana.press(page, 'Approve');
    expect((await biller.claim(call)).http).toBe(200);
  });

  test.each([
    ['a guest', (chat) => chat.join('billing', 'gus')],
    ['another organisation', (chat) => chat.share('billing')],
    [
      'readers that cannot be looked up',
      ({ name, sim }) =>
        name === 'slack'
          ? sim.changeChannel('CBILLING', { lookupFails: true })
          : sim.faults.add({ on: 'roster', status: 500, times: Number.POSITIVE_INFINITY }),
    ],
  ])('a channel with %s gets no arguments, and its approvers still get Review', async (_, widen) => {
    const { biller, chat } = await startWorld({ on });
    await widen(chat);
    await biller.submit();
    const card = await chat.card('billing', 'held back');
    expect(card.text).not.toContain(REFUND.invoice);
    expect(card.buttons).toEqual(['Review', 'Deny']);
    expect((await chat.as('ana').press(card, 'Review')).text).toContain(REFUND.invoice);
  });

  test('`outsiders: allowed` trusts a channel’s guests, and never another organisation', async () => {
    const { biller, chat } = await startWorld({
      on,
      config: { channels: { billing: { outsiders: 'allowed' } } },
    });
    await chat.join('billing', 'gus');
    await biller.submit();
    await chat.card('billing', REFUND.invoice);
    await chat.share('billing');
    expect((await chat.card('billing', 'held back')).text).not.toContain(REFUND.invoice);
  });

  test('an agent with no channel asks each approver directly, and `deliver: both` does both', async () => {
    const world = await startWorld({
      on,
      config: { agents: { biller: { channel: undefined }, helper: { deliver: 'both' } } },
    });
    const { biller, chat } = world;
    await biller.submit({ args: { ...REFUND, memo: 'for approvers' } });
    await chat.card('@ana', 'for approvers');
    await chat.as('ben').click(await chat.card('@ben', 'for approvers'), 'Approve');
    await chat.card('@ana', 'Approved by ben');

    await world.agent('helper').submit({ tool: 'notes.write', args: {} });
    await Promise.all([chat.card('support', 'helper asks'), chat.card('@ben', 'helper asks')]);
    expect(chat.cards('billing')).toEqual([]);
  });
});

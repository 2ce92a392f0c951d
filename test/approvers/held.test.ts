import { describe, expect, test } from 'vitest';
import { PLATFORMS, startWorld, until } from '../support/world.ts';
import { openReview } from './support.ts';

/** Each puts a hold on a task's call, and gives what the card is to say and the way to lift it. */
const HOLDS = {
  'a pause of the agent': () => ['pause biller', 'ana paused biller.', 'resume biller'],
  'a pause of all': () => ['pause all', 'ana paused all agents.', 'resume all'],
  'a pause of the task': ({ ref }) => [`pause ${ref}`, 'ana paused the task.', `resume ${ref}`],
  'a disconnection': () => [
    'disconnect laptop',
    'ana disconnected the task’s environment.',
    'reconnect laptop',
  ],
};

const callCard = (chat, invoice, check) =>
  until(() => {
    const card = chat.cards('billing').find(({ text }) => text.includes(`invoice (resource): ${invoice}`));
    check(expect(card.text));
    return card;
  });

describe.each(PLATFORMS)('on %s', (on) => {
  test('a held call says so on its card, in Review and at the press, until the hold is lifted', async () => {
    const { chat, biller } = await startWorld({ on });
    const ana = chat.as('ana');
    const task = await biller.startTask({ environment: 'laptop' });
    for (const [index, holdOn] of Object.values(HOLDS).entries()) {
      const [stop, why, start] = holdOn(task);
      const invoice = `INV-${index}`;
      const call = await biller.submit({ args: { invoice, amount: 120 }, ...task.within });
      await callCard(chat, invoice, (text) => text.not.toContain('On hold'));

      await ana.type('@ana', stop);
      const card = await callCard(chat, invoice, (text) => text.toContain(`On hold: ${why}`));
      expect((await ana.press(card, 'More')).text).toContain(`On hold: ${why}`);
      expect((await ana.press(card, 'Approve')).text).toContain(`Approved. It cannot run yet. ${why}`);
      await callCard(chat, invoice, (text) => text.toMatch(new RegExp(`^Approved.*On hold: ${why}`, 's')));
      expect((await biller.claim(call)).code).toBe('paused');

      await ana.type('@ana', start);
      await callCard(chat, invoice, (text) => text.not.toContain('On hold'));
      expect((await biller.withdraw(call)).state).toBe('cancelled');
    }
  });

  test('so do a list, a grant and a reminder, and a call that the hold does not cover says nothing', async () => {
    const config = { rules: [{ tools: ['refunds.create'], decision: 'ask', remind_after: '10s' }] };
    const world = await startWorld({ on, config });
    const { chat, biller } = world;
    const ana = chat.as('ana');
    const task = await biller.startTask();
    for (const invoice of ['INV-1', 'INV-2'])
      await biller.submit({ args: { invoice, amount: 120 }, ...task.within });
    await biller.submit({ args: { invoice: 'INV-3', amount: 120 } });
    await world.advance(11_000);
    await chat.card('billing', /^Still waiting.*INV-1/);
    await ana.type('@ana', `pause ${task.ref}`);
    await chat.card('billing', /^Still waiting.*INV-1.*On hold/s);
    await world.settled();
    await callCard(chat, 'INV-3', (text) => text.not.toContain('On hold'));

    const review = await ana.press(
      await callCard(chat, 'INV-1', (text) => text.toContain('On hold')),
      'More',
    );
    const preview = await ana.press(await ana.press(review, 'Allow more like it'), 'Preview');
    expect((await ana.press(preview, 'Approve and allow')).text).toContain(
      'It cannot run yet. ana paused the task.',
    );
    const list = await ana.press(await ana.type('@ana', 'approvals'), 'Review all 2');
    expect(list.text.match(/On hold/g)).toHaveLength(1);
    expect((await ana.press(list, 'Approve these')).text).toContain('1 cannot run yet. ana paused the task.');
  });
});

test('a call whose environment goes silent says so, until a worker is back', async () => {
  const world = await startWorld();
  const { chat, biller } = world;
  const task = await biller.startTask({ environment: 'laptop' });
  await biller.submit(task.within);
  await world.advance(10 * 60_000);
  await callCard(chat, 'INV-1001', (text) => text.toContain('On hold: The task’s environment went silent.'));
  await biller.post(`${task.path}/lease`, { environment: 'laptop' });
  await callCard(chat, 'INV-1001', (text) => text.not.toContain('On hold'));
});

test('the Review of a paused agent’s call does not offer to pause it', async () => {
  const { chat, biller } = await startWorld();
  await biller.submit();
  expect((await openReview(chat, 'ana')).buttons).toContain('Pause biller');
  await chat.as('ana').type('billing', 'pause biller');
  expect((await openReview(chat, 'ana', 'On hold')).buttons).not.toContain('Pause biller');
});

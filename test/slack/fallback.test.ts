import { expect, test } from 'vitest';
import { startWorld, until } from '../support/world.ts';

const isRich = ({ raw }) => raw.blocks.some(({ type }) => type === 'rich_text');
const refuse = (world, method, error = 'invalid_blocks', times = 1) =>
  world.slack.sim.fail({ method, kind: 'error', error, times });
const warnings = (world) => world.logs.filter((line) => line.includes('Slack refused rich text'));

test('a card that Slack refuses is sent in plain text, whole, and that is logged once', async () => {
  const world = await startWorld();
  const script = 'if x:\n    print("*a* &amp;  <!here>")\nWhy it asks: no reason';
  for (const name of ['first', 'second']) {
    refuse(world, 'chat.postMessage');
    await world.biller.submit({ tool: 'notes.write', args: { name, script } });
    const card = await world.chat.card('billing', name);
    expect(isRich(card)).toBe(false);
    expect(card.text).toContain('│ if x:\n│     print("*a* &amp;  <!here>")\n│ Why it asks: no reason');
    expect([...new Set(card.raw.live.mentions)]).toEqual(['UANA', 'UBEN']);
    expect(card.buttons).toContain('Approve');
  }
  expect(warnings(world)).toHaveLength(1);

  await world.biller.submit();
  expect(isRich(await world.chat.card('billing', 'INV-1001'))).toBe(true);
});

test('a card that is refused in both forms still leads to Review', async () => {
  const world = await startWorld();
  refuse(world, 'chat.postMessage', 'invalid_blocks', 2);
  await world.biller.submit();
  expect((await world.chat.card('billing', 'held back')).buttons).toContain('Review');
  expect(warnings(world)).toEqual([]);
});

test('a dialog, a reply and the Home tab fall back too', async () => {
  const world = await startWorld();
  await world.biller.submit();
  const card = await world.chat.card('billing', 'INV-1001');

  refuse(world, 'views.open', 'invalid_arguments');
  const dialog = await world.chat.as('ana').press(card, 'More');
  expect([isRich(dialog), dialog.text]).toEqual([false, expect.stringContaining('INV-1001')]);

  world.slack.sim.fail({ method: 'response_url', kind: 'http', status: 404 });
  expect(isRich(await world.chat.as('cy').press(card, 'Approve'))).toBe(false);

  refuse(world, 'views.publish', 'invalid_arguments');
  const ben = world.chat.as('ben').raw;
  await ben.openHome();
  await until(() => expect(isRich({ raw: ben.home })).toBe(false));
});

import { expect, test } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { startWorld, until } from '../support/world.ts';
import { calls, running } from './harness.ts';

test('words in the direct chat, and a mention under a card, are commands', async () => {
  const world = await startWorld({ slack: { transport: 'socket' } });
  const { biller, chat } = world;
  const ana = chat.as('ana');
  await biller.submit();
  const card = await chat.card('billing', REFUND.invoice);

  expect((await ana.say('@ana', 'pause biller')).text).toMatch(/^Paused/);
  const resumed = await ana.say('billing', '@Signoff resume biller', { thread: card.raw.id });
  expect(resumed.text).toMatch(/^Resumed/);
  expect(resumed.raw.content).toMatchObject({ kind: 'ephemeral', user: 'UANA', thread: card.raw.id });

  const choices = await ana.say('billing', 'pause @Signoff');
  expect((await ana.press(choices, 'Pause biller')).text).toMatch(/^Paused/);
  expect((await chat.as('cy').say('@cy', 'cancel biller')).text).toContain('Nothing was changed');
  await chat.share('billing');
  expect((await chat.as('fay').say('billing', '@Signoff status')).text).toContain('another organisation');
});

test('a private answer is shown in the direct chat, and in a channel only behind a button', async () => {
  const { biller, chat } = await startWorld();
  const ana = chat.as('ana');
  await biller.submit();
  expect((await ana.say('@ana', 'approvals')).text).toContain(REFUND.invoice);
  expect((await ana.say('@ana', 'memory')).raw.inputs).toEqual([]);
  const opener = await ana.say('random', '@Signoff approvals');
  expect(opener.text).not.toContain(REFUND.invoice);
  expect((await ana.press(opener, 'Open my approvals')).text).toContain(REFUND.invoice);
});

test('a message that Slack delivers again is not run again, even after a restart', async () => {
  const world = await startWorld();
  const ana = world.chat.as('ana');
  const ts = String(Date.now() / 1000);
  await ana.say('@ana', 'pause biller', { ts });
  await ana.say('@ana', 'resume biller');
  await world.restart();
  await ana.raw.say(ana.raw.direct, 'pause biller', { ts });
  await world.restart();
  expect(await world.sql('select kind from holds')).toEqual([]);
});

test('a message that arrives minutes late does nothing, and says so', async () => {
  const { sim, ana, heard } = await running();
  await ana.say(ana.direct, 'resume biller', { ts: String(Date.now() / 1000 - 300) });
  await until(() => expect(ana.sees(ana.direct)).toContain('minutes late'));
  expect([heard.command, calls(sim, 'chat.postMessage')]).toEqual([[], []]);
});

import { expect, test } from 'vitest';
import { othersMentioned, typedText } from '../../src/teams/activity.ts';
import { setup, view } from './setup.ts';

const opener = view('This is private', {
  type: 'buttons',
  buttons: [{ label: 'Open', action: 'open', opensDialog: true }],
});
const texts = ({ replies }) => replies.map(({ seen }) => seen.text);

const recipient = { id: '28:bot' };
const mention = (text, id = recipient.id) => ({ type: 'mention', text, mentioned: { id } });

test.each([
  ['<at>Signoff</at>\u00a0/Pause\u00a0biller\n', [mention('<at>Signoff</at>')], '/Pause biller'],
  [
    '<at>Signoff</at>&nbsp;start a R&amp;D &lt;b&gt; &amp;lt;',
    [mention('<at>Signoff</at>')],
    'start a R&D <b> &lt;',
  ],
  ['pause all <at>Signoff</at>', [mention('<at>Signoff</at>')], 'pause all'],
  ['<at>Risk &amp; Signoff</at> help', [mention(undefined)], 'help'],
  ['<p><at id="0">Signoff</at> <b>cancel</b> x</p>', [], 'cancel x'],
  [
    '<at>Signoff</at> start a ask <at>Ben</at>',
    [mention('<at>Signoff</at>'), mention('<at>Ben</at>', '29:b')],
    'start a ask Ben',
  ],
  ['start a if x < y and y > <limit>', [], 'start a if x < y and y > <limit>'],
  [undefined, undefined, ''],
])('%j is read as typed', (text, entities, expected) => {
  expect(typedText({ text, entities, recipient })).toBe(expected);
});

test('a mention reads as its tag does, or else as its name, and may bring an Entra id', () => {
  const entities = [
    mention('<at>Signoff</at>'),
    { text: '<at>Dana</at>', mentioned: { id: '29:d', name: 'Dana Scully', aadObjectId: 'dana-id' } },
    { mentioned: { id: '29:r', name: 'R & D' } },
  ];
  expect(othersMentioned({ entities, recipient })).toEqual([
    { id: '29:d', words: 'Dana', user: 'dana-id' },
    { id: '29:r', words: 'R & D', user: undefined },
  ]);
});

test('a command in a thread belongs to the channel, and is answered in the thread', async () => {
  const { bot, ana, billing, post } = await setup();
  const thread = await post();
  bot.reply = () => ({ kind: 'message', view: view('Paused biller') });
  const { replies } = await ana.say(billing, 'pause biller', { thread });
  expect(bot.heard).toMatchObject([
    { text: 'pause biller', place: { kind: 'shared', conversation: billing.id } },
  ]);
  expect(replies).toMatchObject([{ thread: thread.id }]);
  expect(bot.posted).toEqual([['teams', billing.id, replies[0].id]]);
  expect((await post()).thread).toBeUndefined();
});

test('only a chat that Teams calls personal is direct', async () => {
  const { teams, bot, ana, ben } = await setup();
  await ana.say(ana.chat, 'help');
  await ana.say(teams.addGroupChat('pair', { members: [ana, ben] }), 'help');
  await ana.say(ana.chat, 'help', { override: { conversation: { id: ana.chat.id } } });
  expect(bot.heard.map(({ place }) => place.kind)).toEqual(['direct', 'shared', 'shared']);
});

test('a notice that echoes what was typed fires nothing', async () => {
  const { bot, ana, billing } = await setup();
  bot.reply = ({ text }) => ({ kind: 'notice', text });
  const { replies } = await ana.say(billing, '[a](https://example.com) **b**');
  expect(replies[0].seen).toMatchObject({
    text: '[a](https://example.com) **b**',
    live: { links: [], markdown: [] },
  });
});

test('a private view is never posted to a channel: its opener is', async () => {
  const { teams, bot, ana, billing } = await setup();
  bot.reply = () => ({ kind: 'dialog', view: view('Your memories'), opener });
  const { replies } = await ana.say(billing, 'memory');
  expect(JSON.stringify(teams.log)).not.toContain('Your memories');
  expect((await ana.press(replies[0], 'Open')).dialog.seen.text).toBe('Your memories');
});

test('in a personal chat a private view is shown at once, unless it has inputs or is too large', async () => {
  const { bot, ana } = await setup();
  const shown = async (...blocks) => {
    bot.reply = () => ({ kind: 'dialog', view: view('Your memories', ...blocks), opener });
    return texts(await ana.say(ana.chat, 'memory'));
  };
  expect(await shown()).toEqual(['Your memories']);
  expect(await shown({ type: 'input', id: 'a', label: 'A' })).toEqual(['This is private\n[Open]']);
  expect(await shown({ type: 'code', text: 'x'.repeat(60_000) })).toEqual(['This is private\n[Open]']);
  expect(bot.posted).toEqual([]);
});

test('a redelivered command acts once', async () => {
  const { bot, ana, billing } = await setup();
  const again = await (await ana.say(billing, 'pause all')).redeliver();
  expect([again.status, again.replies, bot.heard.length]).toEqual([200, [], 1]);
});

test('a reply waits out the rate limit', async () => {
  const { teams, ana, billing } = await setup();
  teams.faults.add({ on: 'post', status: 429, retryAfterSeconds: 0, times: 2 });
  expect(texts(await ana.say(billing, 'pause all'))).toEqual(['Done.']);
});

test('a personal install is greeted once with help, and a team install is not', async () => {
  const { teams, bot, billing } = await setup();
  const cat = teams.addPerson('cat', { installed: false });
  bot.reply = ({ text }) => ({ kind: 'message', view: view(`Reply to ${text}`) });
  await teams.install(cat.chat);
  await teams.install(billing);
  expect([cat.sees(cat.chat), billing.messages]).toEqual(['Reply to help', []]);
});

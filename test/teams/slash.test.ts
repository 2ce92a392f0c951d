import { expect, test } from 'vitest';
import { startWorld } from '../support/world.ts';
import { setup, view } from './setup.ts';

const withButton = (title, label, more) =>
  view(title, { type: 'buttons', buttons: [{ label, action: 'a', ...more }] });
const REPLIES = {
  notice: { kind: 'notice', text: 'For ana' },
  message: { kind: 'message', view: view('For ana') },
  opener: {
    kind: 'dialog',
    view: view('Her memories'),
    opener: withButton('For ana', 'Open', { opensDialog: true }),
  },
};
const REFUSED = { on: 'post', status: 400, code: 'BadArgument', times: Number.POSITIVE_INFINITY };

test.each(Object.keys(REPLIES))('a slash command’s %s is seen by its sender alone', async (kind) => {
  const { teams, bot, ana, ben, billing } = await setup();
  bot.reply = () => REPLIES[kind];
  for (const conversation of [billing, teams.addGroupChat('pair', { members: [ana, ben] })]) {
    await ana.slash(conversation, 'pause biller');
    expect(bot.heard.at(-1)).toMatchObject({ text: 'pause biller', place: { kind: 'shared' } });
    expect([ana.sees(conversation), ben.sees(conversation)]).toEqual([
      expect.stringContaining('For ana'),
      '',
    ]);
  }
  expect(JSON.stringify(teams.log)).not.toContain('Her memories');
  expect(bot.posted).toEqual([]);
});

test.each(Object.keys(REPLIES))(
  'where Teams refuses a targeted %s, it goes to the personal chat or nowhere',
  async (kind) => {
    const { teams, bot, ana, billing } = await setup();
    bot.reply = () => REPLIES[kind];
    teams.faults.add({ ...REFUSED, conversation: billing.id });
    await ana.slash(billing, 'pause biller');
    expect(ana.chat.messages.map(({ seen }) => seen.text)).toEqual([expect.stringContaining('For ana')]);
    await teams.uninstall(ana.chat);
    await ana.slash(billing, 'pause biller');
    const toChannel = teams.log.filter(
      (sent) => sent.operation === 'post' && sent.conversation === billing.id,
    );
    expect(new Set(toChannel.map(({ url }) => url.split('?')[1]))).toEqual(
      new Set(['isTargetedActivity=true']),
    );
  },
);

test('a private view with no opener goes to the personal chat, and is in no targeted message', async () => {
  const { bot, ana, ben, billing } = await setup();
  bot.reply = () => ({ kind: 'dialog', view: view('Her memories') });
  const { replies } = await ana.slash(billing, 'memory');
  expect(replies.map(({ seen }) => seen.text)).toEqual([expect.stringContaining('personal chat')]);
  expect([ana.sees(ana.chat), ben.sees(billing)]).toEqual(['Her memories', '']);
});

test('a slash command in a thread is answered in the thread', async () => {
  const { ana, billing, post } = await setup();
  const thread = await post();
  expect((await ana.slash(billing, 'help', { thread })).replies).toMatchObject([
    { thread: thread.id, onlyFor: ana },
  ]);
});

test.each([false, true])(
  'what a press on a targeted answer leads to stays targeted (phone: %s)',
  async (phone) => {
    const { teams, bot, ben, billing } = await setup();
    const cat = teams.addPerson('cat', { phone });
    await teams.join(billing, cat);
    bot.reply = () => ({ kind: 'message', view: withButton('First', 'Next') });
    const [answer] = (await cat.slash(billing, 'help')).replies;
    bot.reply = () => ({ kind: 'message', view: withButton('Second', 'Next'), replace: true });
    await cat.press(answer, 'Next');
    expect(answer.seen.text).toContain('Second');
    teams.deleteMessage(answer);
    expect((await cat.press(answer, 'Next')).replies).toMatchObject([{ onlyFor: cat }]);
    expect([ben.sees(billing), bot.heard.at(-1).inputs]).toEqual(['', {}]);
  },
);

test('/pause holds an agent, and Resume on its receipt lifts that, with nothing shown to the channel', async () => {
  const { teams } = await startWorld({ on: 'teams' });
  const { ana, ben } = teams.people;
  const [receipt] = (await ana.slash(teams.channels.billing, 'pause biller')).replies;
  expect(receipt.seen.text).toContain('biller');
  const holds = async () => (await ana.say(ana.chat, 'agent-status biller')).replies[0].seen.text;
  expect(await holds()).toMatch(/paused/i);
  await ana.press(receipt, 'Resume');
  expect(await holds()).not.toMatch(/paused by/i);
  expect(ben.sees(teams.channels.billing)).toBe('');
});

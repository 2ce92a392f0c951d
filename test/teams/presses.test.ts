import { expect, test } from 'vitest';
import { setup, startBot, view } from './setup.ts';

const secret = view('Private detail');
const form = {
  ...view('Why?', { type: 'input', id: 'note', label: 'Note' }),
  submit: { label: 'Deny', action: 'deny:1' },
};

test('a press reaches the handler with its sender, channel and message, and gets a private notice', async () => {
  const { bot, ana, billing, post } = await setup();
  const card = await post();
  const outcome = await ana.press(card, 'Approve');
  expect(bot.heard).toEqual([
    {
      sender: { platform: 'teams', user: ana.id, membership: 'member' },
      place: { kind: 'shared', conversation: billing.id },
      action: 'approve:1',
      canOpenDialog: false,
      inputs: {},
      message: card.id,
    },
  ]);
  expect(outcome).toMatchObject({ status: 200, notice: 'Done.', replies: [] });
});

test('Review opens a dialog whose inputs come back, and the channel gets none of it', async () => {
  const { teams, bot, ana, billing, post } = await setup();
  const card = await post();
  bot.reply = () => ({ kind: 'dialog', view: form });
  const { dialog } = await ana.press(card, 'Review');
  bot.reply = () => ({ kind: 'notice', text: 'Denied.' });
  const outcome = await ana.press(dialog, 'Deny', { inputs: { Note: 'too much' } });

  expect(bot.heard.map(({ action, inputs, place }) => [action, inputs, place.kind])).toEqual([
    ['review:1', {}, 'shared'],
    ['deny:1', { note: 'too much' }, 'dialog'],
  ]);
  expect(outcome.notice).toBe('Denied.');
  expect(teams.log.filter(({ body }) => body.includes('Why?'))).toMatchObject([{ user: ana.id }]);
  expect(billing.messages).toEqual([card]);
});

test('a message in reply to a press in a dialog stays in the dialog', async () => {
  const { bot, ana, billing, post } = await setup();
  bot.reply = () => ({ kind: 'dialog', view: form });
  const { dialog } = await ana.press(await post(), 'Review');
  bot.reply = () => ({ kind: 'message', view: secret });
  expect((await ana.press(dialog, 'Deny')).dialog.seen.text).toBe('Private detail');
  expect(ana.sees(billing)).not.toContain('Private detail');
});

test('a private view goes to the personal chat when the button cannot open a dialog', async () => {
  const { teams, bot, ana, post } = await setup();
  bot.reply = () => ({ kind: 'dialog', view: secret });
  const { notice } = await ana.press(await post(), 'Approve');
  expect(notice).toContain('personal chat');
  expect(teams.log.filter(({ body }) => body.includes('Private detail'))).toMatchObject([
    { conversation: ana.chat.id },
  ]);
});

test('replace edits the pressed reply for everyone, or posts anew if that was deleted', async () => {
  const { teams, bot, ana, ben, billing, post } = await setup();
  const [first, second] = [await post(), await post()];
  bot.reply = () => ({ kind: 'message', view: view('Paused biller'), replace: true });
  expect((await ana.press(first, 'Approve')).error).toBeUndefined();
  expect(first.seen.text).toBe('Paused biller');
  expect(bot.posted).toEqual([['teams', billing.id, first.id]]);

  teams.faults.add({ on: 'update', status: 404, code: 'ActivityNotFoundInConversation' });
  const { replies } = await ben.press(second, 'Approve');
  expect(replies.map(({ seen }) => seen.text)).toEqual(['Paused biller']);
});

test('a redelivered press acts once, on the same replica or another', async () => {
  const { teams, bot, ana, post } = await setup();
  const other = await startBot(teams, bot.store);
  const first = await ana.press(await post(), 'Approve');
  expect((await first.redeliver()).notice).toBe('Done.');
  expect((await first.redeliver({ botUrl: other.url })).notice).toContain('already');
  expect([bot.heard.length, other.heard.length]).toEqual([1, 0]);
});

test('nobody gets another person’s dialog by sending the same activity id', async () => {
  const { bot, ana, ben, post } = await setup();
  const card = await post();
  bot.reply = ({ sender }) => ({ kind: 'dialog', view: view(`For ${sender.user}`) });
  await ana.press(card, 'Review', { override: { id: 'f:1' } });
  const { dialog } = await ben.press(card, 'Review', { override: { id: 'f:1' } });
  expect(dialog.seen.text).toBe(`For ${ben.id}`);
});

test('a slow handler does not hold up the answer, and its notice follows in the personal chat', async () => {
  const { bot, ana, post } = await setup();
  let finish;
  bot.reply = () => new Promise((resolve) => (finish = resolve));
  const outcome = await ana.press(await post(), 'Approve');
  expect(outcome.notice).toContain('still working');
  finish({ kind: 'notice', text: 'You are not an approver.' });
  await expect.poll(() => ana.sees(ana.chat)).toBe('You are not an approver.');
}, 15_000);

test('with the database down a press does nothing and says so, and works when sent again', async () => {
  const { bot, ana, post } = await setup();
  const card = await post();
  const { first } = bot.store;
  bot.store.first = () => Promise.reject(new Error('connection refused'));
  const outcome = await ana.press(card, 'Approve');
  expect(outcome.notice).toContain('did nothing');
  expect(bot.heard).toEqual([]);
  bot.store.first = first;
  expect((await outcome.redeliver()).notice).toBe('Done.');
});

test.each([[null], ['text'], [{ 'signoff.action': { nested: true }, count: 3 }]])(
  'tampered data %j reaches the handler as no action, and gets a valid answer',
  async (data) => {
    const { bot, ana, post } = await setup();
    const card = await post();
    for (const name of ['adaptiveCard/action', 'task/fetch', 'task/submit']) {
      expect((await ana.invoke(card, name, data)).notice).toBe('Done.');
      expect(bot.heard.at(-1)).toEqual(expect.objectContaining({ action: '', inputs: {} }));
    }
  },
);

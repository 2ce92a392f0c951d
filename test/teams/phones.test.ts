import { expect, test } from 'vitest';
import { inputsOf, topActionsOf } from '../../src/playground/teams/reading.ts';
import { REFUND } from '../support/sample.ts';
import { startWorld, until } from '../support/world.ts';
import { setup, view } from './setup.ts';

async function onPhone() {
  const parts = await setup();
  const cat = parts.teams.addPerson('cat', { phone: true });
  await parts.teams.join(parts.billing, cat);
  return { ...parts, cat, card: await parts.post() };
}

test('a press on a client with no Action.Execute counts once, and its notice is not for the channel', async () => {
  const { bot, cat, card, billing } = await onPhone();
  bot.reply = () => ({ kind: 'notice', text: 'You are not an approver.' });
  await (await cat.press(card, 'Approve')).redeliver();
  expect(bot.heard).toMatchObject([{ action: 'approve:1', canOpenDialog: false, place: { kind: 'shared' } }]);
  expect([cat.sees(cat.chat), billing.messages]).toEqual(['You are not an approver.', [card]]);
});

test('such a press gets no message that says what the card is about to show', async () => {
  const { bot, cat, card } = await onPhone();
  bot.reply = () => ({ kind: 'notice', text: 'Approved.', quiet: true });
  await cat.press(card, 'Approve');
  expect(cat.sees(cat.chat)).toBe('');
});

test('a dialog’s last row is at its top level on every client, unless it decides', async () => {
  const { bot, ana, card } = await onPhone();
  const topLevel = async (submit) => {
    bot.reply = () => ({ kind: 'dialog', view: { ...view('Review'), submit } });
    return (await ana.press(card, 'Review')).dialog.card.actions?.map(({ title }) => title);
  };
  expect(await topLevel({ label: 'Next', action: 'a' })).toEqual(['Next']);
  expect(await topLevel({ label: 'Approve', action: 'a', decides: true })).toBeUndefined();
});

test.each([
  ['Approve', 'approved'],
  ['Deny', 'denied'],
])('%s works in Review on a phone that ignores an ActionSet, and the answer shows', async (label, state) => {
  const id = '00000000-0000-4000-8000-0000000000c1';
  const config = { people: { cat: { teams: id } }, agents: { biller: { approvers: ['cat'] } } };
  const { biller, teams } = await startWorld({ on: 'teams', config });
  const cat = teams.sim.addPerson('cat', { id, phone: true });
  await teams.sim.join(teams.channels.billing, cat);
  const call = await biller.submit();
  const { dialog } = await cat.press((await teams.card('billing')).raw, 'More');
  expect((await cat.press(dialog, label)).dialog.seen.text).toMatch(new RegExp(state, 'i'));
  await until(async () => expect((await biller.read(call)).votes).toHaveLength(1));
});

test('the buttons in the rows of a list work on such a phone, and none that decides is in the open', async () => {
  const id = '00000000-0000-4000-8000-0000000000c1';
  const config = { people: { cat: { teams: id } }, agents: { biller: { approvers: ['cat'] } } };
  const { biller, teams } = await startWorld({ on: 'teams', config });
  const cat = teams.sim.addPerson('cat', { id, phone: true });
  const calls = [await biller.submit(), await biller.submit({ args: { ...REFUND, invoice: 'INV-2' } })];
  const inbox = (await cat.say(cat.chat, 'approvals')).replies.at(-1);
  const { dialog } = await cat.press(inbox, 'Review all 2');
  expect(dialog.card.actions.map(({ title }) => title)).not.toContain('Approve these');

  const { titles, choices } = inputsOf(dialog.card, topActionsOf(dialog.card).at(-1)).at(-1);
  expect(titles).toContainEqual(expect.stringMatching(/^Approve these/));
  const deny = choices[titles.findIndex((title) => title.startsWith('Deny, row 2: biller asks'))];
  await cat.press(dialog, 'Press it', { inputs: { 'Choose a button': deny } });
  const read = await Promise.all(calls.map((call) => biller.read(call)));
  expect(read.map(({ votes }) => votes.length)).toEqual([0, 1]);
});

import { expect, test } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { startWorld, until } from '../support/world.ts';

const LOST = { on: 'post', drop: true, applied: true };
const titles = (teams, place = 'billing') => teams.cards(place).map(({ text }) => text.split(/[: ]/)[0]);
const sent = (teams, wanted) => teams.sim.log.filter(({ operation }) => operation === wanted);

/** A call that has ended, with a first card that Signoff never learned of. */
async function orphaned({ place = 'billing', config, before } = {}) {
  const world = await startWorld({ on: 'teams', config });
  const { biller, teams } = world;
  await before?.(world);
  const { id } = place === 'billing' ? teams.channels.billing : teams.people.ana.chat;
  teams.sim.faults.add({ ...LOST, conversation: id });
  const call = await biller.submit();
  await until(() => expect(teams.cards(place)).toHaveLength(2));
  await biller.withdraw(call);
  await until(() => expect(titles(teams, place)).toEqual(['biller', 'Cancelled']));
  return { world, teams, orphan: teams.cards(place)[0].raw };
}

test.each([
  ['billing', 'channel'],
  ['@ana', 'direct'],
])('an orphan in %s comes true when someone only looks at it', async (place, deliver) => {
  const { teams, orphan } = await orphaned({ place, config: { agents: { biller: { deliver } } } });
  expect(await teams.people.ana.look(orphan)).toMatchObject({
    status: 200,
    notice: 'Signoff keeps this card up to date.',
  });
  await until(() => expect(titles(teams, place)).toEqual(['Cancelled', 'Cancelled']));
  // An edit makes a client refresh again, which must come to an end.
  expect(await teams.people.ana.look(orphan)).toBeUndefined();
});

test('an orphan loses its arguments when the person who looks is of another organisation', async () => {
  const { teams, orphan } = await orphaned();
  await teams.share('billing');
  await teams.people.fay.look(orphan);
  await until(() => expect(teams.people.fay.sees(orphan.conversation)).not.toContain(REFUND.invoice));
});

test('in a channel of over 60, an approver’s look still counts, and so does anyone’s press', async () => {
  const crowd = [];
  const { teams, orphan } = await orphaned({
    before({ teams: { sim, channels, people } }) {
      for (let count = 0; count < 70; count++) crowd.push(sim.addPerson(`p${count}`));
      const { membership } = channels.billing;
      membership.members = new Set([...crowd, ...membership.members, people.ana]);
    },
  });
  expect(orphan.content.card.refresh.userIds).toContain(teams.people.ana.teamsId);
  expect(await crowd.at(-1).look(orphan)).toBeUndefined();
  await crowd.at(-1).press(orphan, 'More');
  await until(() => expect(titles(teams)).toEqual(['Cancelled', 'Cancelled']));
});

test('a task’s orphan, which has nothing to answer, comes true too', async () => {
  const { biller, admin, teams } = await startWorld({ on: 'teams' });
  teams.sim.faults.add(LOST);
  await biller.startTask({ notify: 'all' });
  await until(() => expect(teams.cards('billing')).toHaveLength(2));
  await admin.post('/admin/commands', { command: 'cancel', target: 'biller' });
  await teams.people.ben.look(teams.cards('billing')[0].raw);
  await until(() => expect(titles(teams)).toEqual(['Cancelled', 'Cancelled']));
});

test('a look at a known card costs no request, even before the answer to its post has come', async () => {
  const world = await startWorld({ on: 'teams' });
  const { biller, teams } = world;
  teams.sim.faults.add({ on: 'post', applied: true, stallMs: 500 });
  await biller.submit();
  const { raw } = await teams.card('billing');
  await teams.people.ana.look(raw);
  await world.settled();
  await teams.people.ben.look(raw);
  await world.settled();
  expect([sent(teams, 'update'), sent(teams, 'member')]).toEqual([[], []]);
  expect(await world.sql('select message from copies')).toEqual([{ message: raw.id }]);
});

test('a card’s tag adopts no other card, and nothing in another conversation', async () => {
  const { world, teams, orphan } = await orphaned();
  const { ana } = teams.people;
  await world.biller.submit();
  await world.biller.submit();
  await world.settled();
  const [first, second] = teams.cards('billing').slice(2);
  const [help] = (await ana.say(ana.chat, 'help')).replies;
  const dataOf = ({ content }) => content.card.refresh.action.data;
  await ana.invoke(second.raw, 'adaptiveCard/action', dataOf(first.raw));
  await ana.invoke(help, 'adaptiveCard/action', dataOf(orphan));
  await world.settled();
  expect([second.raw.edits, help.edits]).toEqual([0, 0]);
});

test('a post that is accepted with no id is made once, and kept true from the first look', async () => {
  const world = await startWorld({ on: 'teams' });
  const { biller, teams } = world;
  teams.sim.faults.add({ on: 'post', noId: true, times: Number.POSITIVE_INFINITY });
  const call = await biller.submit();
  const { raw } = await teams.card('billing');
  await world.settled();
  await biller.withdraw(call);
  await world.settled();
  expect([sent(teams, 'post').length, sent(teams, 'update').length]).toEqual([1, 0]);
  await teams.people.ben.look(raw);
  await until(() => expect(titles(teams)).toEqual(['Cancelled']));
});

test('a passing 404 neither leaves a card’s arguments before a guest nor posts it again', async () => {
  const { biller, teams } = await startWorld({ on: 'teams' });
  await biller.submit();
  await teams.card('billing', REFUND.invoice);
  teams.sim.faults.add({ on: 'update', status: 404, code: 'ActivityNotFoundInConversation', times: 2 });
  await teams.join('billing', 'gus');
  await until(() => expect(teams.people.ana.sees(teams.channels.billing)).not.toContain(REFUND.invoice));
  expect(teams.cards('billing')).toHaveLength(1);
});

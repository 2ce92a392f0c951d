import { describe, expect, test } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';
import { startAt } from '../triggers/support.ts';

const refOf = ({ text }) => /t-\w{7}/.exec(text)[0];
const notices = (chat, place) =>
  chat.cards(place).filter(({ text }) => /of your tasks|your task t-/.test(text));

describe.each(PLATFORMS)('on %s', (on) => {
  test('whoever started a task hears when someone else cancels it, and nobody else does', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const [ana, ben] = ['ana', 'ben'].map(chat.as);
    await ben.type('billing', `cancel ${refOf(await ben.type('billing', 'start biller Never mind'))}`);
    for (const fields of [{}, { owner: 'cy', notify: 'none' }])
      await ben.type('billing', `cancel ${(await biller.startTask(fields)).ref}`);
    const ref = refOf(await ben.type('billing', 'start biller Send the statement'));
    await ana.type('billing', `cancel ${ref}`);

    const notice = await chat.card('@ben', `ana cancelled your task ${ref}`);
    expect(notice.text).toContain('Send the statement');
    await world.settled();
    expect(['@ana', '@ben', '@cy', 'billing'].map((place) => notices(chat, place).length)).toEqual([
      0, 1, 0, 0,
    ]);
  });

  test('a task is not called cancelled while its write may yet happen', async () => {
    const { biller, chat } = await startWorld({ on });
    const task = await biller.startTask({ owner: 'cy' });
    const write = await biller.submit({
      ...task.within,
      args: { ...REFUND, amount: 5 },
      claim_id: 'attempt-1',
    });
    await chat.as('ben').type('billing', `cancel ${task.ref}`);
    await chat.card('@cy', /ben asked to cancel your task.*still in flight/s);
    await biller.report(write);
    await chat.card('@cy', 'ben cancelled your task');
    expect(notices(chat, '@cy')).toHaveLength(1);
  });

  test('many cancelled tasks make one message a minute, whether one command cancels them or many', async () => {
    const world = await startAt({ on });
    const { biller, chat, control } = world;
    const create = (task_id) => biller.post('/v1/tasks', { task_id, outcome: 'Sample work', owner: 'cy' });
    for (let index = 0; index < 60; index++) {
      const { ref } = await create(`t${index}`);
      if (index < 10) await control('cancel', ref);
    }
    await chat.as('ana').type('billing', 'cancel biller');
    await chat.card('@cy', /and ana cancelled 60 of your tasks.*And 56 others/s);
    await world.advance(60_000);
    await control('cancel', (await create('later')).ref);
    await chat.card('@cy', 'cancelled your task');
    await world.settled();
    expect(notices(chat, '@cy')).toHaveLength(2);
  });
});

test('someone whom Teams will not let the bot write to is told in the task’s channel, but not of private tasks', async () => {
  const { biller, teams } = await startWorld({ on: 'teams' });
  await teams.sim.uninstall(teams.people.cy.chat);
  const open = await biller.startTask({ owner: 'cy' });
  const hidden = await biller.startTask({ owner: 'cy', channel: null });
  await teams.as('ana').type('billing', 'cancel biller');
  const { text } = await teams.card('billing', `ana cancelled your task ${open.ref}`);
  expect(text).toContain('cy');
  expect(text).not.toContain(hidden.ref);
});

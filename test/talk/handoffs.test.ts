import { describe, expect, test } from 'vitest';
import { Signoff } from '../../src/client/index.ts';
import { reaches, times } from '../approvers/support.ts';
import { keyOf } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const config = { rules: [{ tools: ['notes.write'], decision: 'handoff', reason: 'people write notes' }] };
const note = (text) => ({ tool: 'notes.write', args: { text } });

describe.each(PLATFORMS)('on %s', (on) => {
  test('a person presses Done or Not doing it, and the waiting agent learns which', async () => {
    const { biller, chat, url } = await startWorld({ on, config });
    const [ana, ben, cy] = ['ana', 'ben', 'cy'].map(chat.as);
    const signoff = new Signoff({ url, key: keyOf('biller') });
    const never = () => expect.unreachable();

    const first = signoff.run({ ...note('first'), call_id: 'one' }, never);
    const card = await chat.card('billing', 'For a person to do');
    expect(card.buttons).toEqual(['Done', 'Not doing it']);
    const deny = { decision: 'deny', reason: 'people write notes' };
    expect(await biller.read('one')).toMatchObject({ state: 'handed_off', waiting: true, decision: deny });
    expect(await biller.claim('one')).toMatchObject({ http: 409, code: 'handed_off' });
    expect((await cy.press(card, 'Done')).text).toContain('not an approver');

    const late = await ana.press(card, 'Not doing it');
    await ben.click(await ben.press(card, 'Done'), 'Send', { inputs: { words: 'Filed as N-7' } });
    expect(await first).toMatchObject({
      signoff: 'handed_off',
      evidence: { done: 'Filed as N-7', by: 'ben' },
    });
    expect((await ana.press(late, 'Send', { inputs: { words: 'No' } })).text).toContain('ben did it first');
    expect(await biller.read('one')).toMatchObject({ decision: deny });
    expect(await biller.read('one')).not.toHaveProperty('waiting');
    const closed = await chat.card('billing', 'ben did it');
    expect(closed.buttons).toEqual([]);
    expect(closed.text).not.toContain('N-7');

    const second = signoff.run(note('second'), never);
    const form = await ana.press(await chat.card('billing', 'second'), 'Not doing it');
    await ana.click(form, 'Send', { inputs: { words: 'Wrong customer' } });
    expect(await second).toMatchObject({ signoff: 'denied', note: 'Wrong customer' });
    await chat.card('billing', /Not done[\s\S]*ana is not doing it/);
  });
});

test('hand-offs fold into a summary, count in the share, expire and are cancelled, and outlast their task', async () => {
  const world = await startWorld({
    config: { ...config, agents: { biller: { share: { open_calls: 30 } } } },
  });
  const { biller, chat } = world;
  const task = await biller.startTask();
  const left = await biller.submit({ ...note('left'), ...task.within });
  await biller.post(`${task.path}/finish`, { lease: task.lease });
  await world.reload({ agents: { biller: { approvers: ['ben'] } } });
  await world.settled();
  expect(await biller.read(left)).toMatchObject({ waiting: true });
  await world.advance(25 * 3_600_000);
  await reaches(biller, left, 'expired');

  const calls = [];
  for (let index = 0; index < 30; index++) calls.push(await biller.submit(note(`note ${index}`)));
  expect(await biller.submit(note('too many'))).toMatchObject({ http: 429, code: 'rate_limited' });
  const summary = await chat.card('billing', 'biller has 10 more calls waiting');
  const ben = chat.as('ben');
  const list = await ben.press(summary, 'Review');
  expect(list.buttons).not.toContain('Approve these');
  expect(list.text).toContain('note 3');
  await ben.click(await ben.press(list, 'Done', { nth: 3 }), 'Send', { inputs: { words: 'Filed' } });
  await until(async () => expect((await biller.read(calls[3])).result?.evidence.done).toBe('Filed'));
  calls.splice(3, 1);

  await world.admin.post('/admin/commands', { command: 'cancel', target: 'biller' });
  await times(29, (index) => reaches(biller, calls[index], 'cancelled'));
  await chat.card('billing', 'A burst of calls from biller is over');
});

test('the owner of a private hand-off that is for others can turn it down, and is offered no Done', async () => {
  const { biller, chat } = await startWorld({ config });
  const cy = chat.as('cy');
  const task = await biller.startTask({ owner: 'cy', channel: null });
  const call = await biller.submit({ ...note('mine'), ...task.within });
  const card = await chat.card('@cy', 'For a person to do');
  expect(card.buttons).toEqual(['Not doing it', 'Share with approvers']);
  await cy.click(await cy.press(card, 'Not doing it'), 'Send', { inputs: { words: 'Not needed' } });
  expect(await reaches(biller, call, 'denied')).toMatchObject({ note: 'Not needed' });
});

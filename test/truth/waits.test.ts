import { describe, expect, test } from 'vitest';
import { personAudience } from '../../src/chat/audiences.ts';
import { ViewContext } from '../../src/chat/view-context.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

const PEOPLE = ['ana', 'ben', 'cy', 'oli'];
const GROUPS = { leads: ['ana', 'ben'] };

const ask = (amount, more) => ({
  tools: ['refunds.create'],
  when: `args.amount == ${amount}.0`,
  decision: 'ask',
  ...more,
});
const rules = [
  ask(2, { approvers: ['cy', 'oli'] }),
  ask(3, { exclude_requester: true }),
  ask(4, { approvers: ['leads', 'cy'], quorum: 2 }),
];

const CASES = {
  'the agent’s approvers': { amount: 1, says: 'leads' },
  'a rule’s approvers': { amount: 2, says: 'cy or oli' },
  'all but who asked': { amount: 3, says: 'ben' },
  'a quorum': { amount: 4, says: '2 of leads, cy' },
  'the rest of a quorum': { amount: 4, first: 'ben', says: 'ana or cy' },
  'the approver whose private call it is': { amount: 1, task: { channel: null, owner: 'ben' }, says: 'ben' },
  'someone else whose private call it is': { amount: 1, task: { channel: null, owner: 'cy' }, says: 'cy' },
};

describe.each(PLATFORMS)('on %s', (on) => {
  test('the status names just the people whose answer the server takes', async () => {
    const world = await startWorld({ on, config: { rules } });
    const { biller, chat } = world;
    const pads = {};
    for (const person of PEOPLE) pads[person] = await chat.as(person).type(`@${person}`, 'pause');

    for (const [name, { amount, first, task: fields, says }] of Object.entries(CASES)) {
      const task = await biller.startTask(fields);
      const pending = async () => (await world.sql(`select ref from calls where state = 'pending'`))[0]?.ref;
      async function answer(person, verb) {
        const { action } = new ViewContext(world.replicas[0].core, personAudience(person)).button('', [
          verb,
          await pending(),
        ]);
        const dialog = await chat.as(person).type(`@${person}`, 'approvals');
        await chat.as(person).forge(on === 'slack' ? dialog : pads[person], action);
      }
      let calls = 0;
      async function submit() {
        await biller.submit({ ...task.within, args: { invoice: `${name} ${calls++}`, amount } });
        if (first) await answer(first, 'approve');
      }
      await submit();

      const reader = fields?.owner ?? 'ana';
      const { text } = await chat.as(reader).type(`@${reader}`, 'agent-status biller');
      const [, onTask] = /(?:needs approval from|private call waits on) (.+?)(?:\.|, who)/.exec(text);
      const [, onAgent] = /1 call waiting on (.+) for /.exec(text);
      expect([onTask, onAgent], name).toEqual([says, says]);

      const heard = [];
      for (const person of PEOPLE.filter((one) => one !== first)) {
        await answer(person, 'deny');
        if (await pending()) continue;
        heard.push(person);
        await submit();
      }
      const named = says.replace(/^\d of /, '').split(/ or |, /);
      expect(heard, name).toEqual(named.flatMap((one) => GROUPS[one] ?? one));
      await world.admin.post('/admin/commands', { command: 'cancel', target: task.ref });
    }
  }, 60_000);

  test('calls that wait on different people are counted apart, and Review is for those who can answer', async () => {
    const { biller, chat } = await startWorld({
      on,
      config: { rules: [...rules, { tools: ['invoices.list'], decision: 'allow' }] },
    });
    await biller.submit({ tool: 'invoices.list', args: {} });
    expect((await chat.as('ana').type('billing', 'agent-status')).text).toContain(
      '1 call allowed and not yet started',
    );
    for (const amount of [1, 5, 2]) await biller.submit({ args: { invoice: 'INV-1', amount } });
    const status = await chat.as('ana').type('billing', 'agent-status');
    expect(status.text).toMatch(/2 calls waiting on leads for up to \d+ s\. 1 call waiting on cy or oli/);
    expect(status.buttons).toContain('Review');
    await chat.as('ben').type('billing', 'cancel biller');
    await biller.submit({ args: { invoice: 'INV-2', amount: 2 } });
    expect((await chat.as('ana').type('billing', 'agent-status')).buttons).not.toContain('Review');
    expect((await chat.as('cy').type('billing', 'agent-status')).buttons).toEqual([
      'Review',
      'See mine privately',
    ]);
  });
});

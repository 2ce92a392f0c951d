import { describe, expect, test } from 'vitest';
import { PLATFORMS, startWorld } from '../support/world.ts';

const config = { rules: [{ tools: ['refunds.*'], decision: 'ask', approvers: ['cy'] }] };

describe.each(PLATFORMS)('on %s, where a rule names its own approvers', (on) => {
  test('whoami names the agents whose calls that rule covers', async () => {
    const { chat } = await startWorld({ on, config });
    const { text } = await chat.as('cy').type('@cy', 'whoami');
    expect(text).toMatch(/You approve some calls of\W*biller/);
    expect(text).not.toContain('helper');
  });

  test('a task offers Record outcome to those who may record it, and to nobody else', async () => {
    const world = await startWorld({ on, config });
    const { biller, chat } = world;
    const task = await biller.startTask();
    const call = await biller.submit(task.within);
    await chat.as('cy').click(await chat.card('billing'), 'Approve');
    await biller.claim(call, { wait: 10 });
    await biller.report(call, 'unknown');
    await biller.post(`${task.path}/finish`, { lease: task.lease });

    const statusFor = (person) => chat.as(person).type('billing', `agent-status ${task.ref}`);
    expect((await statusFor('ben')).buttons).not.toContain('Record outcome');
    const card = await chat.card('billing', `Blocked: task ${task.ref}`);
    expect((await chat.as('ben').press(card, 'Record outcome')).text).toContain('Only ana or cy can record');
    for (const person of ['ana', 'cy']) {
      const form = await chat.as(person).press(await statusFor(person), 'Record outcome');
      expect(form.text).toContain('Look at the system that it was to change');
    }
  });
});

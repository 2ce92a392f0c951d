import { describe, expect, test } from 'vitest';
import { PLATFORMS } from '../support/world.ts';
import { DAY, daily, startAt, tracker } from './support.ts';

const NINE = '2035-01-01T09:00:00Z';
const config = {
  schedules: {
    'morning-run': daily(),
    'support-digest': daily({ agent: 'helper', outcome: 'Sum up tickets' }),
  },
  ...tracker(),
};

describe.each(PLATFORMS)('on %s', (on) => {
  test('a disable names the run under way and offers to cancel it', async () => {
    const world = await startAt({ on, config });
    await world.jumpTo(NINE);
    const [{ ref }] = await world.runs('morning-run');
    const ben = world.chat.as('ben');
    const receipt = await ben.type('billing', 'schedule-disable “Morning–Run”');
    expect(receipt.text).toContain('Disabled the schedule morning-run');
    expect(receipt.text).toContain(`Still under way: ${ref}`);
    expect(receipt.buttons).toEqual([`Cancel ${ref}`, 'Enable morning-run']);
    expect(await world.states('morning-run')).toEqual(['ready']);

    expect((await ben.press(receipt, `Cancel ${ref}`)).text).not.toContain('goes on');
    await world.advance(DAY);
    expect(await world.states('morning-run')).toEqual(['cancelled']);
    expect((await ben.press(receipt, 'Enable morning-run')).text).toContain('Next run');
    await world.advance(DAY);
    expect(await world.states('morning-run')).toEqual(['cancelled', 'ready']);
  });

  test('a cancel names the next occurrence and offers to disable the schedule', async () => {
    const world = await startAt({ on, config });
    await world.jumpTo(NINE);
    const ben = world.chat.as('ben');
    const all = await ben.type('support', 'cancel helper');
    expect(all.buttons.filter((label) => label.startsWith('Disable'))).toEqual(['Disable support-digest']);

    const receipt = await ben.type('billing', `cancel ${(await world.runs('morning-run'))[0].ref}`);
    expect(receipt.text).toMatch(/The schedule morning-run goes on: Next run .*2035/);
    expect(await world.schedule('morning-run')).toMatchObject({ state: 'enabled' });
    expect((await ben.press(receipt, 'Disable morning-run')).text).toContain('Still under way: nothing');
    expect(await world.schedule('morning-run')).toMatchObject({ state: 'disabled', next_run_at: null });
  });

  test('only keepers disable, only owners and whoever stopped it enable, and a near miss changes nothing', async () => {
    const { chat, schedule } = await startAt({ on, config });
    const typed = async (person, place, words) => (await chat.as(person).type(place, words)).text;
    expect(await typed('cy', 'billing', 'schedule-disable morning-run')).toContain('Only its owner');
    expect(await typed('cy', 'random', 'schedule-disable morning-run')).toBe(
      await typed('cy', 'random', 'schedule-disable no-such-run'),
    );
    const picker = await chat.as('ben').type('billing', 'schedule-disable triag');
    expect(picker.text).toContain('Nothing was changed');
    expect(picker.buttons).toEqual(['Disable triage', 'Disable morning-run', 'See mine privately']);
    expect((await chat.as('ben').press(picker, 'See mine privately')).text).toContain('support-digest');
    expect(await schedule('morning-run')).toMatchObject({ state: 'enabled' });

    expect(await typed('oli', 'random', 'schedule-disable morning-run')).toContain('Disabled');
    expect(await typed('ben', 'billing', 'schedule-enable morning-run')).toContain(
      'the person who stopped it',
    );
    expect((await chat.as('ana').type('billing', 'schedule-enable')).buttons).toContain('Enable morning-run');
    expect(await typed('oli', 'random', 'schedule-enable morning-run')).toContain('Enabled');
  });

  test('the status shows the conversation’s own triggers: next run, last run, and why one was skipped', async () => {
    const world = await startAt({ on, config });
    await world.jumpTo(NINE);
    await world.advance(DAY);
    const [{ ref }] = await world.runs('morning-run');
    const cy = world.chat.as('cy');
    for (const words of ['agent-status', 'agent-status morning-run']) {
      const { text } = await cy.type('billing', words);
      expect(text).toMatch(
        new RegExp(
          `Next run .*\\s+Last run .*${ref}.*, Waiting.\\s+Last skipped .*An earlier run had yet to end`,
        ),
      );
      expect(text).not.toContain('support-digest');
    }
    expect((await cy.type('billing', 'agent-status')).text).toContain('Runs on its next event');
    expect((await cy.type('support', 'agent-status morning-run')).text).not.toContain('morning-run');
  });

  test('many schedules are paged', async () => {
    const names = Array.from({ length: 8 }, (_, index) => `${index}-${'long-name-'.repeat(6)}`.slice(0, 61));
    const schedules = Object.fromEntries(names.map((name) => [name, daily({ outcome: '{{'.repeat(1_000) })]));
    const world = await startAt({ on, config: { schedules } });
    await world.jumpTo(NINE);
    const ana = world.chat.as('ana');
    const list = await ana.press(await ana.type('billing', 'agent-status'), 'Schedules and triggers (8)');
    expect(list.text).toContain(names[5]);
    expect((await ana.press(list, 'Next')).text).toContain(names[7]);
  });
});

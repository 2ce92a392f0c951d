import { describe, expect, test } from 'vitest';
import { PLATFORMS } from '../support/world.ts';
import { HOLDS, PEOPLE, STATES, shareOf, startStage } from './stage.ts';

const ENDED = ['succeeded', 'failed', 'cancelled'];
const undosOf = ({ ref, environment }) => ({
  Resume: `resume ${ref}`,
  'Resume biller': 'resume biller',
  'Resume all': 'resume all',
  'Restore biller': 'restore biller',
  Reconnect: `reconnect ${environment}`,
});

/** Every state under every hold. People take turns, so that each meets every state and every hold. */
describe.each(PLATFORMS)('on %s', (on) => {
  test.each(shareOf(on, STATES))(
    'what is said of a task that is %s is what the server does, under every hold',
    async (state) => {
      const stage = await startStage(on);
      const { says } = stage;
      let turn = Object.keys(STATES).indexOf(state);
      for (const [hold, commandsOf] of Object.entries(HOLDS)) {
        const person = PEOPLE[turn++ % PEOPLE.length];
        const what = `${state} under ${hold}`;
        let task;
        const place = async () => {
          await stage.liftAll();
          for (const [who, words] of commandsOf(task)) await says(who, words);
        };
        const setUp = async () => {
          await stage.liftAll();
          task = await STATES[state](stage);
          await place();
        };
        await setUp();

        const status = await says(person, `agent-status ${task.ref}`);
        const goesOn = await stage.takesCalls(task);
        if (/^Blocked\b/m.test(status.text)) expect(goesOn, `${what}:\n${status.text}`).toBe(false);
        if (['ready', 'running', 'waiting for approval'].includes(state)) {
          expect(/^Blocked\b/m.test(status.text), `${what}:\n${status.text}`).toBe(!goesOn);
          if (!goesOn) expect(status.buttons, what).not.toContain('Pause');
          // Whatever would help is offered.
          for (const [label, words] of Object.entries(undosOf(task))) {
            if (status.buttons.includes(label)) continue;
            expect(await stage.changedBy(() => says(person, words)), `${what}: no ${label}`).toBe(false);
          }
        }
        await stage.pressEach(person, status, place, what);
        for (const label of status.buttons.filter((one) => /^(Record outcome|Check it|Change)$/.test(one))) {
          await setUp();
          const form = await stage.chat
            .as(person)
            .press(await says(person, `agent-status ${task.ref}`), label);
          expect(form.buttons.join(), `${what}: ${label} gave ${form.text}`).toMatch(/Record|Save/);
        }

        await setUp();
        const resumed = await says('ana', `resume ${task.ref}`);
        expect(/^Going on/m.test(resumed.text), `${what}:\n${resumed.text}`).toBe(
          await stage.takesCalls(task),
        );
        const paused = await says('ben', `pause ${task.ref}`);
        expect(await stage.takesCalls(task), what).toBe(false);
        expect(/Stopped: new calls/.test(paused.text)).toBe(!ENDED.includes(await stage.stateOf(task)));

        const before = await stage.stateOf(task);
        const cancelled = await says('ben', `cancel ${task.ref}`);
        const isNowCancelled = before !== 'cancelled' && (await stage.stateOf(task)) === 'cancelled';
        expect(/^Cancelled task/.test(cancelled.text), `${what}:\n${cancelled.text}`).toBe(isNowCancelled);
        await stage.pressEach('ben', cancelled, place, `${what}, cancelled`);
      }
    },
    120_000,
  );

  test('a task’s card offers the Resume that would help, and follows it', async () => {
    const stage = await startStage(on);
    const { biller, chat } = stage;
    const task = await biller.startTask({ notify: 'all' });
    await stage.says('oli', 'pause all');
    await stage.says('ben', 'pause biller');
    const card = await chat.card('billing', /Blocked: task.*oli paused all agents\. ben paused biller\./s);
    expect(card.buttons.toSorted()).toEqual(['Cancel', 'Reply', 'Resume all', 'Resume biller', 'Timeline']);
    expect((await chat.as('ana').press(card, 'Resume biller')).text).not.toMatch(/Resumed|Going on/);
    await chat.as('ana').click(await chat.card('billing', /Blocked: task(?!.*ben paused)/s), 'Resume all');
    expect((await chat.card('billing', 'Working: task')).buttons).toEqual([
      'Pause',
      'Cancel',
      'Reply',
      'Timeline',
    ]);
    expect(await stage.takesCalls(task)).toBe(true);
  });
});

test.each(PLATFORMS)(
  'on %s, pausing a task of a paused agent does not say that its other writes ask',
  async (on) => {
    const stage = await startStage(on);
    const [first, second] = [await STATES.running(stage), await STATES.running(stage)];
    expect((await stage.says('ana', `pause ${first.ref}`)).text).toContain('outside any task need a person');
    await stage.says('ana', 'pause biller');
    const { text } = await stage.says('ana', `pause ${second.ref}`);
    expect(text).toMatch(/The rest of biller is held too: ana paused biller\./);
    expect(text).not.toContain('need a person');
  },
);

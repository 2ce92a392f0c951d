import { describe, expect, test } from 'vitest';
import { PLATFORMS } from '../support/world.ts';
import { SCHEDULES, startStage } from './stage.ts';

/** What was typed, the command that was meant, and its button. Each is stopped before it is started again. */
const SLIPS = [
  ['cancel all', 'pause all', 'Pause all'],
  ['restore everything', 'resume all', 'Resume all'],
  ['pause Morning-Run', 'schedule-disable morning-run', 'Disable morning-run'],
  ['resume morning-run', 'schedule-enable morning-run', 'Enable morning-run'],
  ['cancel triage', 'schedule-disable triage', 'Disable triage'],
  ['enable triage', 'schedule-enable triage', 'Enable triage'],
  ['stop biller', 'pause biller', 'Pause biller'],
  ['start biller', 'resume biller', 'Resume biller'],
  ['schedule-disable biller', 'pause biller', 'Pause biller'],
  ['unpause biller', 'resume biller', 'Resume biller'],
  ['STOP ALL!', 'pause all', 'Pause all'],
  ['continue all', 'resume all', 'Resume all'],
  ['pause bank', 'credential-revoke bank', 'Revoke bank'],
  ['resume bank', 'restore bank', 'Restore bank'],
  ['pause laptop', 'disconnect laptop', 'Disconnect'],
  ['resume laptop', 'reconnect laptop', 'Reconnect'],
  ['puase REF', 'pause REF', 'Pause REF'],
  ['reconnect REF', 'resume REF', 'Resume REF'],
  ['kill REF', 'cancel REF', 'Cancel REF'],
];

describe.each(PLATFORMS)('on %s', (on) => {
  test('a wrong command changes nothing, and points to the right one with a button that works', async () => {
    const stage = await startStage(on, SCHEDULES);
    const { ref } = await stage.biller.startTask({ environment: 'laptop' });
    for (const slip of SLIPS) {
      const [words, meant, label] = slip.map((one) => one.replace('REF', ref));
      let reply;
      const changed = await stage.changedBy(async () => {
        reply = await stage.says('ana', words);
      });
      expect(changed, words).toBe(false);
      expect(reply.text, words).toMatch(new RegExp(`Did you mean (/|/signoff )?${meant}\\?`));
      expect(await stage.changedBy(() => stage.pressAndConfirm('ana', reply, label)), words).toBe(true);
    }
    expect((await stage.says('ana', 'stop')).buttons).toContain('Pause biller');
    expect((await stage.says('ana', 'approve')).text).toMatch(/Did you mean \/?approvals/);
    expect((await stage.says('cy', 'stop biller')).buttons).toEqual([]);
  });

  test('it tells nobody of a schedule, a task or an environment that they may not know of', async () => {
    const stage = await startStage(on, SCHEDULES);
    const { ref } = await stage.biller.startTask({ environment: 'laptop', channel: null });
    for (const [person, place, names] of [
      ['cy', 'random', ['morning-run', 'laptop', ref]],
      ['ana', 'billing', ['laptop', ref]],
    ]) {
      for (const verb of ['stop', 'restore']) {
        const answer = async (name) => (await stage.chat.as(person).type(place, `${verb} ${name}`)).text;
        for (const name of names) expect(await answer(name)).toBe(await answer('no-such-thing'));
      }
    }
  });
});

test('a terminal is told what to type, since it has no buttons', async () => {
  const { control, biller } = await startStage([], SCHEDULES);
  expect(await control('pause', 'morning-run')).toMatchObject({
    done: false,
    text: expect.stringContaining('signoff schedule-disable morning-run'),
  });
  expect((await control('cancel', 'all')).text).toContain('signoff pause all');
  for (let index = 0; index < 9; index++) await biller.startTask();
  expect((await control('agent-status', '')).text.match(/t-\w{7}/g)).toHaveLength(9);
  await control('pause', 'all');
  expect((await control('resume', 'biller')).text).toMatch(/Still held.*To lift: signoff resume all/s);
});

import { describe, expect, test } from 'vitest';
import { PLATFORMS } from '../support/world.ts';
import { DAY } from '../triggers/support.ts';
import { PEOPLE, SCHEDULES, shareOf, startStage } from './stage.ts';

const PICKERS = [
  ...['pause', 'resume', 'cancel', 'disconnect', 'reconnect'],
  ...['schedule-disable', 'schedule-enable', 'credential-revoke', 'restore'],
];

/** Who has typed what. `REF` is a task that is bound to the environment `laptop`. */
const SITUATIONS = {
  'nothing is stopped': [],
  'the agent is paused': [['ben', 'pause biller']],
  'all are paused': [['oli', 'pause all']],
  'the key is revoked': [['ben', 'credential-revoke biller']],
  'the schedule is disabled': [['oli', 'schedule-disable morning-run']],
  'parts are stopped': [
    ['ana', 'pause REF'],
    ['ben', 'disconnect laptop'],
    ['ben', 'credential-revoke bank'],
  ],
  'everything is stopped': [
    ['ben', 'schedule-disable morning-run'],
    ['oli', 'pause biller'],
    ['ana', 'pause all'],
    ['ben', 'credential-revoke biller'],
  ],
};

/** What a reply says of the next run: that it starts, that it does not, or nothing. */
function claimOfRun({ text }) {
  const starts = /Next run [^\n,]+\.$|Left alone:[^\n]*schedules/m.test(text);
  const skipped = /runs? (is|are) skipped|^\w+ disabled morning-run|Stopped: its future runs/m.test(text);
  expect(starts && skipped, `It says both:\n${text}`).toBe(false);
  return starts || (skipped ? false : undefined);
}

describe.each(PLATFORMS)('on %s', (on) => {
  test.each(shareOf(on, SITUATIONS))(
    'when %s, every picker, status and receipt offers only what works',
    async (situation) => {
      const stage = await startStage(on, SCHEDULES);
      const { biller, says } = stage;
      let task = await biller.startTask({ environment: 'laptop' });
      const place = async () => {
        await stage.liftAll();
        if ((await stage.stateOf(task)) === 'cancelled')
          task = await biller.startTask({ environment: 'laptop' });
        for (const [who, words] of SITUATIONS[situation]) await says(who, words.replace('REF', task.ref));
      };
      await place();
      let turn = Object.keys(SITUATIONS).indexOf(situation);
      const receipts = [
        'pause biller',
        'credential-revoke biller',
        'credential-revoke bank',
        'resume biller',
      ];
      const offered = [];
      for (const words of [
        ...PICKERS,
        ...PICKERS,
        'agent-status',
        'agent-status',
        ...receipts,
        'stop biller',
      ]) {
        const person = PEOPLE[turn++ % PEOPLE.length];
        const putBack = async () => {
          await place();
          return says(person, words);
        };
        const screen = await putBack();
        // Whether an agent of another conversation has work is not for this one to learn.
        const buttons = screen.buttons.filter((label) => label !== 'Cancel helper');
        offered.push(...(await stage.pressEach(person, { ...screen, buttons }, putBack, words)));
      }
      expect(offered.length).toBeGreaterThan(3);
    },
    120_000,
  );

  test('what each receipt and status says of calls and of the next run is what then happens', async () => {
    const stage = await startStage(on, SCHEDULES);
    const { biller, says, control } = stage;
    const commands = [
      ...[
        'pause biller',
        'pause all',
        'credential-revoke biller',
        'cancel biller',
        'resume biller',
        'resume all',
      ],
      ...['restore biller', 'schedule-enable morning-run', 'agent-status'],
    ];
    const tried = new Set();
    for (const situation of shareOf(on, SITUATIONS)) {
      const { ref } = await biller.startTask({ environment: 'laptop' });
      for (const words of commands) {
        for (const [who, stop] of SITUATIONS[situation]) await says(who, stop.replace('REF', ref));
        const reply = await says('ana', words);
        const status = await says('ana', 'agent-status morning-run');
        const what = `${words} when ${situation}:\n${reply.text}\n${status.text}`;

        const takesCalls = await stage.takesCalls();
        if (/^(resume|restore) biller/.test(words))
          expect(/^Going on/m.test(reply.text), what).toBe(takesCalls);
        if (words === 'resume all' && !takesCalls) expect(reply.text, what).toMatch(/^Still held:.*biller/m);
        if (/^Stopped: (new calls|every later use)/m.test(reply.text)) expect(takesCalls, what).toBe(false);
        if (words === 'agent-status')
          expect(reply.text.includes('biller is blocked'), what).toBe(!takesCalls);

        const before = (await stage.runs('morning-run')).length;
        await stage.advance(DAY);
        const run = (await stage.runs('morning-run'))[before];
        expect(claimOfRun(status), what).toBe(run !== undefined);
        // A cancel leaves a schedule alone whether or not something else has stopped it.
        const claim = claimOfRun({ text: reply.text.replace(/^Left alone: the agent’s future.*/m, '') });
        if (/^(pause|credential-revoke|schedule-enable)/.test(words)) expect(claim, what).toBeDefined();
        if (claim !== undefined) expect(claim, what).toBe(run !== undefined);
        tried.add(claim);
        if (run) await control('cancel', run.ref);
        await stage.liftAll();
      }
    }
    expect(tried).toEqual(new Set([true, false, undefined]));
  }, 120_000);

  test('a run under way makes the next one uncertain, in the status and in the receipt of its pause', async () => {
    const stage = await startStage(on, SCHEDULES);
    await stage.advance(DAY);
    const [{ ref }] = await stage.runs('morning-run');
    for (const words of ['agent-status', `pause ${ref}`]) {
      const reply = await stage.says('ana', words);
      expect(reply.text).toContain('only if an earlier run has ended by then');
      expect(claimOfRun(reply)).toBeUndefined();
    }
    await stage.advance(DAY);
    expect(await stage.runs('morning-run')).toHaveLength(1);
  });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { lastSlotBy, slotsAfter } from '../../src/policy/cron.ts';
import { base, load, problems } from '../config/support.ts';
import { daily, HOUR, SECRET, tracker } from './support.ts';

const MORNING = `schedules:
  morning-run:
    agent: biller
    cron: "0 9 * * 1-5"
    timezone: Europe/Berlin
    overlap: skip
    missed: latest
    outcome: Chase overdue invoices
${stringify(base())}`;

test('a schedule loads as it is written', () => {
  expect(load(MORNING).config.schedules['morning-run']).toMatchObject({
    cron: '0 9 * * 1-5',
    missed: 'latest',
  });
});

test.each([
  ['"0 9 * * 1-5"', '"61 9 * * *"', 4, 'Invalid value for minute: 61'],
  ['"0 9 * * 1-5"', '"0 9 * *"', 4, 'write minute, hour, day, month and weekday'],
  ['"0 9 * * 1-5"', '"09:00"', 4, 'write minute, hour, day, month and weekday'],
  ['"0 9 * * 1-5"', '"0 9 * * 1–5"', 4, 'plain spaces, dashes and digits'],
  ['"0 9 * * 1-5"', '"0 9 30 2 *"', 4, 'a date that never comes'],
  ['Europe/Berlin', 'Europe/Berln', 5, 'did you mean "Europe/Berlin"?'],
  ['Europe/Berlin', 'New York', 5, 'did you mean "America/New_York"?'],
  ['Europe/Berlin', 'BST', 5, 'is not a time zone'],
  ['overlap: skip', 'until: 2035-02-30', 6, 'write a date or a time'],
  ['overlap: skip', 'channel: support', 6, 'is not a channel of biller'],
  ['agent: biller', 'agent: biler', 3, 'did you mean "biller"?'],
])('%s written as %s is refused with its line', (right, wrong, line, cause) => {
  const found = problems(MORNING.replace(right, wrong));
  expect(found).toEqual([expect.stringMatching(`^signoff.yaml:${line}:`)]);
  expect(found[0]).toContain(cause);
});

test.each([
  [tracker({}, { source: 'traker' }), 'did you mean "tracker"?'],
  [tracker({}, { when: 'args.level > 2' }), 'the variables are event'],
  [tracker({ id: undefined }), 'needs id too'],
  [tracker({ allowed_tools: undefined }), 'allowed_tools: is required'],
  [tracker({ secret: SECRET }), 'a secret stays out of this file'],
  [{ ...tracker(), schedules: { Triage: daily() } }, 'cannot be told from schedules.Triage'],
])('a mistake in a source or a trigger is named (%#)', (config, cause) => {
  expect(problems(config, { env: { TRACKER_SECRET: SECRET } })).toEqual([expect.stringContaining(cause)]);
});

test('around a change of the clocks, looking back finds the same slots as looking ahead', () => {
  const changes = fc.constantFrom(
    ['America/New_York', '2035-03-11T07:00Z'],
    ['America/New_York', '2035-11-04T06:00Z'],
    ['Europe/Berlin', '2035-10-28T01:00Z'],
    ['Australia/Lord_Howe', '2035-03-31T15:00Z'],
  );
  const crons = fc.constantFrom('30 2 * * *', '30 1 * * *', '*/30 * * * *', '15 1-3 * * *', '0 * * * *');
  const offsets = fc.integer({ min: -3_600, max: 3_600 }).map((steps) => steps * 3_001);
  fc.assert(
    fc.property(changes, crons, offsets, ([timezone, change], cron, offset) => {
      const [timing, now] = [{ cron, timezone }, Date.parse(change) + offset];
      const slots = slotsAfter(timing, now - 26 * HOUR, 60);
      expect(lastSlotBy(timing, now)).toBe(slots.findLast((slot) => slot <= now));
      expect(slotsAfter(timing, now, 1)).toEqual([slots.find((slot) => slot > now)]);
    }),
    { seed: 7, numRuns: 150 },
  );
});

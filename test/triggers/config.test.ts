import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { cronProblem, lastSlotBy, slotsAfter } from '../../src/policy/cron.ts';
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
  ['"0 9 * * 1-5"', '"0 12 * * ? *"', 4, 'for AWS’s, write "cron(0 12 * * ? *)"'],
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
  ['0 0/5 * * * ?', 'Mon 01 Jan 08:05', 'Mon 01 Jan 08:10'],
  ['7/30 * * * *', 'Mon 01 Jan 08:07', 'Mon 01 Jan 08:37'],
  ['0 0 12 1/5 * ?', 'Mon 01 Jan 12:00', 'Sat 06 Jan 12:00'],
  ['0 0 12 ? * MON#1 *', 'Mon 01 Jan 12:00', 'Mon 05 Feb 12:00'],
  ['0 0 12 ? * 0', 'Sun 07 Jan 12:00', 'Sun 14 Jan 12:00'],
  ['0 0 12 ? * */2', 'Tue 02 Jan 12:00', 'Thu 04 Jan 12:00'],
  ['0 0 12 * * 2', 'Tue 02 Jan 12:00', 'Tue 09 Jan 12:00'],
  ['0\t12 * * 2', 'Tue 02 Jan 12:00', 'Tue 09 Jan 12:00'],
  ['cron(0 12 * * ? *)', 'Mon 01 Jan 12:00', 'Tue 02 Jan 12:00'],
  ['cron(0/15 9 ? * 2 *)', 'Mon 01 Jan 09:00', 'Mon 01 Jan 09:15'],
  ['cron(15 10 ? * 6L *)', 'Fri 26 Jan 10:15', 'Fri 23 Feb 10:15'],
  ['cron(0 7 ? * SAT-MON *)', 'Sat 06 Jan 07:00', 'Sun 07 Jan 07:00'],
])('%s runs on %s and %s', (cron, ...runs) => {
  expect(cronProblem(cron)).toBeUndefined();
  const slots = slotsAfter({ cron, timezone: 'UTC' }, Date.parse('2035-01-01T08:00Z'), 2);
  expect(slots.map((slot) => new Date(slot).toUTCString().replace(/,| 2035|:00 GMT/g, ''))).toEqual(runs);
});

test.each([
  ['0 12 1 * ? *', 'write "cron(0 12 1 * ? *)"'],
  ['0 12 ? * 2 *', 'write "cron(0 12 ? * 2 *)"'],
  ['0 9 ? * MON-FRI *', 'write "cron(0 9 ? * MON-FRI *)"'],
  ['0 0 9 ? * 2-6', 'write MON-FRI if 1 is Sunday, as in Quartz, or TUE-SAT if 1 is Monday'],
  ['0 0 9 ? * 6#3', 'write FRI#3 if 1 is Sunday, as in Quartz, or SAT#3'],
  ['0 0 9 * * 1,7 *', 'write SUN,SAT if 1 is Sunday, as in Quartz, or MON,SUN'],
  ['0 0 12 * * ? 2036', 'give the last day as until'],
  ['cron(0 12 * * ? 2036)', 'give the last day as until'],
  ['cron(0 12 * * *)', 'six fields'],
  ['? ? * * * *', 'write * in its place'],
  ['0 0 22-2 * * ?', 'as two, such as 22-23,0-2'],
])('%s is refused with its fix', (cron, fix) => expect(cronProblem(cron)).toContain(fix));

test('a stored schedule that would now be refused keeps the times that were approved', () => {
  const next = (cron) =>
    new Date(slotsAfter({ cron, timezone: 'UTC' }, Date.parse('2035-01-01T08:00Z'), 1)[0]);
  expect(next('0 12 * * ? *')).toEqual(new Date('2035-01-01T08:12Z'));
  expect(next('0 0 9 ? * 2')).toEqual(new Date('2035-01-02T09:00Z'));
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

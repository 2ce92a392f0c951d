import { Cron, CronDate } from 'croner';

/** When a schedule runs. `until` is a date or a time, read in `timezone` unless it has an offset. */
export interface Timing {
  cron: string;
  timezone: string;
  until?: string | undefined;
}

const SECOND_MS = 1_000;
const DAYS = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'];
/** A number that stands for a weekday, which a step and the 3 of `FRI#3` do not. */
const DAY_NUMBER = /(?<![#/\d])[0-7](?!\d)/g;

const insideAws = (cron: string): string | undefined => /^cron\((.*)\)$/i.exec(cron)?.[1]?.trim();

/**
 * Given no function, a `Cron` only computes. It runs a wall-clock time once on the days that clocks change.
 * Schedules are stored as written, so an expression that was ever accepted must keep its reading here.
 */
function patternOf({ cron, timezone }: Timing): Cron {
  const aws = insideAws(cron);
  return new Cron(aws ? `0 ${aws}` : cron, {
    timezone,
    sloppyRanges: true,
    alternativeWeekdays: Boolean(aws),
  });
}

/** A date alone includes the whole of that day. */
export function endOf({ until, timezone }: Timing): number {
  if (until === undefined) return Number.POSITIVE_INFINITY;
  return new CronDate(until.includes('T') ? until : `${until}T23:59:59`, timezone).getTime();
}

/** The first few slots later than `after`, as far as the schedule's end. */
export function slotsAfter(timing: Timing, after: number, count: number): number[] {
  const end = endOf(timing);
  const slots = patternOf(timing).nextRuns(count, new Date(after));
  return slots.map(Number).filter((slot) => slot <= end);
}

/** The last slot that is no later than `time` and the schedule's end. */
export function lastSlotBy(timing: Timing, time: number): number | undefined {
  const limit = Math.min(time, endOf(timing));
  const slots = patternOf(timing).previousRuns(2, new Date(limit + SECOND_MS));
  return slots.map(Number).find((slot) => slot <= limit);
}

export const describeTiming = (timing: Timing): string | undefined => patternOf(timing).describe();

export function cronProblem(cron: string): string | undefined {
  if (/[^\t -~]/.test(cron)) return 'use plain spaces, dashes and digits, as a keyboard types them';
  const problem = /^@\w+$/.test(cron) ? undefined : dialectProblem(cron);
  if (problem) return problem;
  try {
    const runs = patternOf({ cron, timezone: 'UTC' }).nextRun();
    return runs ? undefined : 'names a date that never comes';
  } catch (error) {
    const cause = (error as Error).message.replace(/^CronPattern: /, '');
    const fix = cause.startsWith('From value') ? '; write a range that wraps as two, such as 22-23,0-2' : '';
    return `is not a cron expression: ${cause}${fix}`;
  }
}

/** Refuses what Unix, Quartz and AWS would each run at different times. */
function dialectProblem(cron: string): string | undefined {
  const aws = insideAws(cron);
  const written = (aws ?? cron).split(/\s+/);
  if (aws && written.length !== 6)
    return 'AWS’s cron(…) holds six fields: minute, hour, day, month, weekday and year';
  // The library would take anything with a colon for a single date.
  if (cron.includes(':') || written.length < 5 || written.length > 7)
    return 'write minute, hour, day, month and weekday, such as "0 9 * * 1-5", with seconds first if need be';

  const [second, minute, hour, , month, weekday = '', year] =
    aws || written.length === 5 ? ['0', ...written] : written;
  if (!aws && written.length === 6 && (hour === '?' || month === '?'))
    return `looks like AWS’s form, but six fields here start with seconds; for AWS’s, write "cron(${cron})"`;
  if ([second, minute, hour, month].includes('?'))
    return '? stands only for the day or the weekday; write * in its place';
  if (year !== undefined && year !== '*') return 'write * for the year, and give the last day as until';

  const numbers: string[] = weekday.match(DAY_NUMBER) ?? [];
  const mayBeQuartz = !aws && (year !== undefined || written.includes('?')) && !numbers.includes('0');
  if (!mayBeQuartz || numbers.length === 0) return undefined;
  const named = (sunday: number) =>
    weekday.replace(DAY_NUMBER, (day) => `${DAYS[(Number(day) - sunday) % 7]}`);
  return `dialects number weekdays differently; write ${named(1)} if 1 is Sunday, as in Quartz, or ${named(0)} if 1 is Monday`;
}

/** Abbreviations are refused: `BST` would be Bangladesh, and `EST` has no summer. */
export function isTimeZone(timeZone: string): boolean {
  if (!/^(UTC|GMT)$|\//i.test(timeZone)) return false;
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

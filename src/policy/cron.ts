import { Cron, CronDate } from 'croner';

/** When a schedule runs. `until` is a date or a time, read in `timezone` unless it has an offset. */
export interface Timing {
  cron: string;
  timezone: string;
  until?: string | undefined;
}

const SECOND_MS = 1_000;

/** Given no function, a `Cron` only computes. It runs a wall-clock time once on the days that clocks change. */
const patternOf = ({ cron, timezone }: Timing) => new Cron(cron, { timezone, mode: '5-or-6-parts' });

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
  const help =
    'write minute, hour, day, month and weekday, such as "0 9 * * 1-5", with seconds first if need be';
  if (/[^ -~]/.test(cron)) return 'use plain spaces, dashes and digits, as a keyboard types them';
  // The library would take anything with a colon for a single date.
  if (cron.includes(':') || !/^(@\w+|\S+( +\S+){4,5})$/.test(cron)) return help;
  try {
    const runs = patternOf({ cron, timezone: 'UTC' }).nextRun();
    return runs ? undefined : 'names a date that never comes';
  } catch (error) {
    return `is not a cron expression: ${(error as Error).message.replace(/^CronPattern: /, '')}`;
  }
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

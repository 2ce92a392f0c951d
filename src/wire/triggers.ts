import { z } from 'zod';
import { time } from './primitives.ts';
import { intentTerms } from './tasks.ts';

const UNTIL_HELP = 'write a date or a time, such as 2030-06-30 or 2030-06-30T17:00:00';

/** What a schedule says of time, in the config and in a request alike. */
export const timingKeys = {
  cron: z.string().trim().max(200).describe('Five cron fields, or six with seconds first.'),
  timezone: z.string().trim().max(100).default('UTC').describe('An IANA name, such as Europe/Berlin.'),
  until: z
    .string()
    .refine(
      (text) =>
        z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]).safeParse(text).success,
      UNTIL_HELP,
    )
    .optional()
    .describe('Its last day or moment, in its time zone unless an offset is given.'),
  overlap: z
    .enum(['skip', 'queue', 'allow'])
    .default('skip')
    .describe('What becomes of a run that falls due while an earlier one is under way.'),
  missed: z
    .enum(['latest', 'skip'])
    .default('latest')
    .describe('After an outage, run the latest of the missed runs, or none.'),
};

/** The arguments of the tool with which an agent asks for a schedule. */
export const scheduleArguments = intentTerms.extend(timingKeys);
export type ScheduleArguments = z.output<typeof scheduleArguments>;

export const scheduleRecord = scheduleArguments.extend({
  name: z.string().describe('What people see and type, and the `trigger` of its tasks'),
  origin: z.enum(['config', 'agent']),
  state: z.enum(['enabled', 'disabled', 'ended']),
  next_run_at: time.nullable(),
  last_run: z.strictObject({ at: time, task: z.string().describe('The task’s ref') }).nullable(),
  last_skip: z.strictObject({ at: time, reason: z.string() }).nullable(),
});
export type ScheduleRecord = z.infer<typeof scheduleRecord>;

export const scheduleList = z.strictObject({ schedules: z.array(scheduleRecord) });

export const eventRecord = z.strictObject({
  triggers: z.array(
    z.strictObject({
      name: z.string(),
      outcome: z.enum(['started', 'updated', 'duplicate', 'outdated', 'filtered', 'skipped']),
    }),
  ),
  challenge: z.string().optional().describe('Only in the answer to Slack’s url_verification'),
});
export type EventRecord = z.infer<typeof eventRecord>;
export type EventOutcome = EventRecord['triggers'][number]['outcome'];

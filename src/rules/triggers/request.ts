import { z } from 'zod';
import type { Label } from '../../audience/label.ts';
import type { ProvidedTool } from '../../config/catalog.ts';
import { timingProblems } from '../../config/checks/triggers.ts';
import { describeTiming, endOf, slotsAfter } from '../../policy/cron.ts';
import { Problem } from '../../wire/problems.ts';
import { type ScheduleArguments, scheduleArguments } from '../../wire/triggers.ts';
import type { Call } from '../calls/call.ts';
import type { Task } from '../tasks/task.ts';
import { type Definition, scheduleOf, termsOf } from './trigger.ts';

const RUNS_SHOWN = 3;
/** Such as "Thu, 4 Jan 2035, 10:00", which fits across a phone. */
const ON_ONE_LINE = {
  weekday: 'short',
  day: 'numeric',
  month: 'short',
  year: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
} as const;

/** A schedule is a standing permission, so an agent gets one only by a call that a person approves. */
export const SCHEDULE_TOOL = {
  name: 'signoff.schedule',
  description: 'Ask for a schedule that gives you a task at set times. A person must approve it.',
  effect: 'Gives the agent this task at each of these times, until someone disables it',
  schema: z.toJSONSchema(scheduleArguments, { io: 'input' }),
  show: ['cron', 'timezone', 'until', 'overlap', 'missed', 'plan'],
  alwaysAsks: true,
} satisfies ProvidedTool;

/** Refuses what the tool's schema cannot: a schedule that would never run. */
export function readSchedule(args: unknown, now: number): ScheduleArguments {
  const { data, error } = scheduleArguments.safeParse(args);
  const [problem] = data
    ? timingProblems(data)
    : error.issues.map(({ path, message }) => [path.join('.'), message]);
  if (!data || problem) throw new Problem('invalid_request', `${problem?.join(': ')}`);
  if (slotsAfter(data, now, 1).length === 0)
    throw new Problem('invalid_request', 'until: the schedule would end before its first run.');
  return data;
}

/** What the approver reads in place of a cron expression. */
export function planOf(schedule: ScheduleArguments, now: number): string {
  const { timezone: timeZone, until } = schedule;
  const runs = slotsAfter(schedule, now, RUNS_SHOWN);
  const inWords = (times: number[]) => {
    const second = times.some((time) => time % 60_000 !== 0) ? '2-digit' : undefined;
    return times.map(new Intl.DateTimeFormat('en-GB', { ...ON_ONE_LINE, timeZone, second }).format);
  };
  return [
    describeTiming(schedule),
    `The next runs, in ${timeZone} time:`,
    ...inWords(runs),
    until === undefined ? 'It has no end.' : `It ends on ${inWords([endOf(schedule)])[0]}.`,
  ].join('\n');
}

/** A schedule may do no more than the task that asked for it, and is as closely held as the call. */
export function requestedBy(
  { agent, terms, progress }: Call,
  task: Task | undefined,
  agentsOwner: string,
  schedule: ScheduleArguments,
): Definition {
  const { allowed_tools, forbidden_tools = [], sources } = task?.intent ?? {};
  const forbidden = [...forbidden_tools, ...(schedule.forbidden_tools ?? [])];
  const owner = progress.label.level === 'private' ? progress.label.person : (terms.owner ?? agentsOwner);
  // Sharing a private call with its approvers shares none of the work that follows.
  const label: Label =
    terms.snapshot.data_label === 'private' ? { level: 'private', person: owner } : progress.label;
  return {
    agent,
    owner,
    channel: terms.channel,
    label,
    terms: {
      ...termsOf(schedule),
      sources: narrowerSources(sources, schedule.sources),
      forbidden_tools: forbidden.length > 0 ? forbidden : undefined,
    },
    allowedTools: allowed_tools,
    schedule: scheduleOf(schedule),
  };
}

const narrowerSources = (inherited?: string[], asked?: string[]): string[] | undefined =>
  inherited && asked ? asked.filter((source) => inherited.includes(source)) : (inherited ?? asked);

import { randomUUID } from 'node:crypto';
import type { Label } from '../../audience/label.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import type { EventSource } from '../../config/schema/triggers.ts';
import type { IntentTerms } from '../../wire/tasks.ts';
import type { ScheduleArguments } from '../../wire/triggers.ts';
import { type Changes, merge, SIGNOFF } from '../changes.ts';
import { type AgentState, labelOfChannel } from '../facts.ts';
import { create } from '../tasks/create.ts';
import type { Task } from '../tasks/task.ts';

/** What a schedule or an event trigger starts, apart from any task that it has started. */
export interface Definition {
  agent: string;
  owner: string;
  channel: string | null;
  /** The label of what its tasks are told. */
  label: Label;
  terms: IntentTerms;
  /** The most that its tasks may call, if that is less than their agent may. */
  allowedTools?: string[] | undefined;
  /** Unset for an event trigger. */
  schedule?: Omit<ScheduleArguments, keyof IntentTerms> | undefined;
}

/** What is stored of one. */
export interface Trigger {
  /** Its name in the config, or a server-made ref. Either is safe to show anywhere. */
  name: string;
  agent: string;
  /** The definition, where an agent asked for it. The config holds the rest. */
  requested: Definition | null;
  /** The settings from which `nextRunAt` was worked out. */
  basis: string;
  nextRunAt: number | null;
  lastRun: { at: number; task: string } | null;
  /** `because` is in Signoff's own words. */
  lastSkip: { at: number; because: string } | null;
}

/** A trigger as a rule leaves it. */
export interface Firing {
  trigger: Trigger;
  changes: Changes;
}

export const changesOf = ({ trigger, changes }: Firing): Changes => merge([changes, { triggers: [trigger] }]);

export const definitionOf = (rulebook: Rulebook, { name, requested }: Trigger): Definition | undefined =>
  requested ?? configured(rulebook, name);

export const configuredNames = ({ config }: Rulebook): string[] => [
  ...Object.keys(config.schedules),
  ...Object.keys(config.triggers),
];

export const entryOf = <Entry>(section: Record<string, Entry>, name = ''): Entry | undefined =>
  Object.hasOwn(section, name) ? section[name] : undefined;

export function configured(rulebook: Rulebook, name: string): Definition | undefined {
  const { schedules, triggers, event_sources } = rulebook.config;
  const schedule = entryOf(schedules, name);
  const onEvents = entryOf(triggers, name);
  const settings = schedule ?? onEvents;
  const agent = settings && rulebook.agent(settings.agent);
  if (!settings || !agent) return undefined;

  const source = entryOf(event_sources, onEvents?.source);
  const { owner = agent.owner, channel = agent.channel ?? null } = settings;
  return {
    agent: settings.agent,
    owner,
    channel,
    label: labelAt(source?.label ?? 'channel', owner, channel),
    terms: termsOf(settings),
    allowedTools: source?.allowed_tools,
    schedule: schedule && scheduleOf(schedule),
  };
}

export function termsOf({
  outcome,
  scope,
  sources,
  forbidden_tools,
  notify,
  done_when,
}: IntentTerms): IntentTerms {
  return { outcome, scope, sources, forbidden_tools, notify, done_when };
}

export type Schedule = NonNullable<Definition['schedule']>;

export function scheduleOf({ cron, timezone, until, overlap, missed }: Schedule): Schedule {
  return { cron, timezone, until, overlap, missed };
}

function labelAt(level: EventSource['label'], person: string, channel: string | null): Label {
  if (level === 'channel') return labelOfChannel(channel);
  return level === 'private' ? { level, person } : { level };
}

export const isQueued = ({ state, execution }: Task): boolean =>
  state === 'planned' && execution.blocked === 'queued';

interface Occurrence {
  /** The ref for its task. */
  ref: string;
  at: number;
  slot: string;
  queued?: boolean;
  input?: unknown;
}

export function start(
  agentState: AgentState,
  now: number,
  trigger: Trigger,
  { owner, channel, label, terms, allowedTools, schedule }: Definition,
  { ref, at, ...occurrence }: Occurrence,
): Firing {
  const origin = schedule ? 'schedule' : 'event';
  // Agents choose task ids too, so one that could be foreseen could be taken first.
  const task_id = `${origin}-${randomUUID()}`;
  const { changes } = create(agentState, now, {
    ref,
    request: { ...terms, task_id, owner, channel: label.level === 'private' ? null : (channel ?? undefined) },
    origin,
    actor: SIGNOFF,
    label,
    trigger: { ...occurrence, name: trigger.name, allowed_tools: allowedTools },
  });
  return { trigger: { ...trigger, lastRun: { at, task: ref } }, changes };
}

export const skip = (trigger: Trigger, now: number, at: number, because: string): Firing => ({
  trigger: { ...trigger, lastSkip: { at, because } },
  changes: noted(trigger, 'skipped', SIGNOFF, now, { because }),
});

export const noted = (
  { name, agent }: Pick<Trigger, 'name' | 'agent'>,
  what: 'created' | 'deleted' | 'skipped' | 'duplicate' | 'outdated',
  actor: string,
  at: number,
  data?: Record<string, unknown>,
): Changes => ({ events: [{ at, type: `trigger.${what}`, actor, agent, data: { trigger: name, ...data } }] });

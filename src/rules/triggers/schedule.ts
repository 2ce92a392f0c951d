import type { Rulebook } from '../../config/rulebook.ts';
import { endOf, lastSlotBy, slotsAfter } from '../../policy/cron.ts';
import { matchesAny } from '../../policy/patterns.ts';
import { isoTime } from '../../wire/primitives.ts';
import { merge } from '../changes.ts';
import type { AgentState } from '../facts.ts';
import { describeHold, type Hold, holdOn } from '../holds.ts';
import { SCHEDULE_TOOL } from './request.ts';
import { type Definition, type Firing, type Schedule, skip, start, type Trigger } from './trigger.ts';

/** A run that starts within this of its slot is late, not missed. */
const GRACE_MS = 60_000;
const MOST_QUEUED = 10;

const basisOf = ({ agent, schedule }: Definition): string =>
  JSON.stringify([agent, schedule?.cron, schedule?.timezone, schedule?.until]);

export const isAligned = ({ basis }: Trigger, definition: Definition | undefined): boolean =>
  definition !== undefined && basis === basisOf(definition);

/** The stored trigger, planned afresh only if it is new, or its agent or its times have changed. */
export const aligned = (
  name: string,
  stored: Trigger | undefined,
  definition: Definition,
  now: number,
): Trigger =>
  stored && isAligned(stored, definition) ? stored : planned(stored ?? { name }, definition, now);

/** Counts from now, so nothing that is past is made up for. No slot comes twice, even if the clock is set back. */
export function planned(
  stored: Pick<Trigger, 'name'> & Partial<Trigger>,
  definition: Definition,
  now: number,
): Trigger {
  const { agent, schedule } = definition;
  const nextRunAt = schedule ? nextSlot(schedule, Math.max(now, stored.lastRun?.at ?? 0)) : null;
  return {
    requested: null,
    lastRun: null,
    lastSkip: null,
    ...stored,
    agent,
    basis: basisOf(definition),
    nextRunAt,
  };
}

const nextSlot = (schedule: Schedule, after: number): number | null =>
  slotsAfter(schedule, after, 1)[0] ?? null;

interface Due {
  trigger: Trigger;
  definition: Definition;
  schedule: Schedule;
  slot: number;
  disabled: Hold | undefined;
  /** How many of its runs are under way or queued. */
  active: number;
  /** The ref for its task. */
  ref: string;
}

/** Deals with a slot that is due, and moves the schedule past it. */
export function fire(agentState: AgentState, now: number, due: Due): Firing {
  const { trigger, schedule, slot, disabled } = due;
  // Enabling it plans it afresh, so it need not be looked at until then.
  if (disabled) return skip({ ...trigger, nextRunAt: null }, now, slot, describeHold(disabled));
  if (now - slot <= GRACE_MS) return run(agentState, now, due);

  const latest = Math.max(slot, lastSlotBy(schedule, now) ?? slot);
  const catchesUp = schedule.missed === 'latest' && now <= endOf(schedule);
  const runs = catchesUp || now - latest <= GRACE_MS;
  if (runs && latest === slot) return run(agentState, now, due);

  const lastMissed = runs ? (lastSlotBy(schedule, latest - 1) ?? slot) : latest;
  const moved = { ...trigger, nextRunAt: nextSlot(schedule, latest) };
  const missed = skip(moved, now, lastMissed, 'Signoff was not running when it fell due');
  if (!runs) return missed;
  const ran = run(agentState, now, { ...due, trigger: missed.trigger, slot: latest });
  return { trigger: ran.trigger, changes: merge([missed.changes, ran.changes]) };
}

function run(agentState: AgentState, now: number, due: Due): Firing {
  const { definition, schedule, slot, active, ref } = due;
  const trigger = { ...due.trigger, nextRunAt: nextSlot(schedule, slot) };
  const obstacle = obstacleTo(agentState, due);
  if (obstacle) return skip(trigger, now, slot, obstacle.because);
  const queued = schedule.overlap === 'queue' && active > 0;
  return start(agentState, now, trigger, definition, { ref, at: slot, slot: isoTime(slot), queued });
}

export interface Obstacle {
  because: string;
  /** It takes a person to remove it, where an earlier run ends by itself. */
  lasts: boolean;
}

/** Why a run that fell due now would be skipped. */
export function obstacleTo(
  { rulebook, holds }: Pick<AgentState, 'rulebook' | 'holds'>,
  { trigger, definition, schedule, active }: Pick<Due, 'trigger' | 'definition' | 'schedule' | 'active'>,
): Obstacle | undefined {
  const hold = holdOn(holds, definition);
  if (hold) return { because: describeHold(hold), lasts: true };
  if (trigger.requested && !isStillPermitted(rulebook, definition))
    return { because: 'The config no longer lets its agent have this schedule', lasts: true };
  if (schedule.overlap === 'skip' && active > 0)
    return { because: 'An earlier run had yet to end', lasts: false };
  if (schedule.overlap === 'queue' && active > MOST_QUEUED)
    return { because: `${MOST_QUEUED} runs were already queued`, lasts: false };
  return undefined;
}

/** The config's own schedules were checked with it. An agent's must fit whatever it has become since. */
function isStillPermitted(rulebook: Rulebook, { agent, owner, channel }: Definition): boolean {
  const settings = rulebook.agent(agent);
  return (
    settings !== undefined &&
    matchesAny(settings.allowed_tools, SCHEDULE_TOOL.name) &&
    rulebook.directory.peopleIn([owner]).length > 0 &&
    (channel === null || [settings.channel, ...settings.channels].includes(channel))
  );
}

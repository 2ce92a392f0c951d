import type { EventOutcome } from '../../wire/triggers.ts';
import type { Ruling } from '../changes.ts';
import { merge, SIGNOFF } from '../changes.ts';
import type { AgentState } from '../facts.ts';
import type { Hold } from '../holds.ts';
import { describeHold } from '../holds.ts';
import { applyToTasks } from '../tasks/change.ts';
import { revise } from '../tasks/intent.ts';
import { isActive } from '../tasks/task.ts';
import type { TaskFacts } from '../tasks/transition.ts';
import type { Identity, Listener, Sighting } from './event.ts';
import { aligned } from './schedule.ts';
import type { Firing, Trigger } from './trigger.ts';
import { changesOf, noted, skip, start } from './trigger.ts';
import { compareVersions, NO_VERSION } from './version.ts';

export interface Arrival extends Identity {
  /** As `Sighting.event`. */
  key: string;
  event: unknown;
}

/** A trigger that listens to the event's source, with what it has made of earlier events. */
export interface Offer extends Listener {
  agentState: AgentState;
  now: number;
  stored: Trigger | undefined;
  disabled: Hold | undefined;
  seen: Sighting | undefined;
  /** The task that an earlier version started, while there is still work in it. */
  started: TaskFacts[];
  /** The ref for a new task. */
  ref: string;
}

/** What one trigger makes of one event. */
export function offer(trigger: Offer, arrival: Arrival): Ruling & { outcome: EventOutcome } {
  const { name, definition, seen, wants, now } = trigger;
  const { key, version } = arrival;
  const order = seen ? compareVersions(version, seen.version) : 1;
  if (order < 0 || (order === 0 && seen?.task)) {
    const outcome = order === 0 ? 'duplicate' : 'outdated';
    return { outcome, changes: noted({ name, agent: definition.agent }, outcome, SIGNOFF, now) };
  }
  const { outcome, changes } =
    wants === false ? { outcome: 'filtered' as const, changes: {} } : take(trigger, arrival);
  const task = outcome === 'started' ? trigger.ref : (seen?.task ?? '');
  // Even a version that is of no use to the trigger makes every older one out of date.
  const isSighted = outcome === 'started' || seen || version !== NO_VERSION;
  return {
    outcome,
    changes: merge([changes, isSighted && { sightings: [{ trigger: name, event: key, version, task }] }]),
  };
}

function take(
  { name, definition, edited, wants, agentState, now, stored, disabled, seen, started, ref }: Offer,
  { slot, event }: Arrival,
): Ruling & { outcome: EventOutcome } {
  const trigger = aligned(name, stored, definition, now);
  const ruling = (outcome: EventOutcome, firing: Firing) => ({ outcome, changes: changesOf(firing) });
  const skipped = (because: string) => ruling('skipped', skip(trigger, now, now, because));
  if (disabled) return skipped(describeHold(disabled));
  if (wants === undefined) return skipped('Its filter could not be evaluated on an event');
  if (!seen?.task || edited !== 'update')
    return ruling(
      'started',
      start(agentState, now, trigger, definition, { ref, at: now, slot, input: event }),
    );

  if (started.length === 0) return skipped('An event was edited after its task had ended');
  const { changes } = applyToTasks(started, (facts) =>
    isActive(facts.task) ? revise(facts, SIGNOFF, { input: event }, definition.label) : facts,
  );
  return { outcome: 'updated', changes };
}

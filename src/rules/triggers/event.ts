import type { Rulebook } from '../../config/rulebook.ts';
import { EVENT_VARIABLES, type EventSource } from '../../config/schema/triggers.ts';
import { compileCondition } from '../../policy/condition.ts';
import { valueAt } from '../../policy/pointer.ts';
import { id as idSchema, time } from '../../wire/primitives.ts';
import { Problem } from '../../wire/problems.ts';
import { configured, type Definition } from './trigger.ts';

/** An event trigger, and what its filter makes of one event. */
export interface Listener {
  name: string;
  definition: Definition;
  edited: 'update' | 'start';
  /** Undefined when the filter cannot be evaluated. */
  wants: boolean | undefined;
}

/** Which event this is, and which edit of it. The id and the slot are the sender's writing. */
export interface Identity {
  id: string;
  version: number;
  slot: string;
}

/** The newest version of an event that a trigger has dealt with. */
export interface Sighting {
  trigger: string;
  /** A digest of the source's name and the event's id. */
  event: string;
  version: number;
  /** The latest task that it started. Empty if no version has started one. */
  task: string;
}

export const listenersOf = (rulebook: Rulebook, source: string, event: unknown): Listener[] =>
  Object.entries(rulebook.config.triggers).flatMap(([name, { source: own, when, edited }]) => {
    const definition = own === source && configured(rulebook, name);
    if (!definition) return [];
    const wants = when === undefined || compileCondition(when, EVENT_VARIABLES)({ event });
    return { name, definition, edited, wants };
  });

/** A problem matters only to a trigger that wants the event: a sender's ping has no id of this kind. */
export function identify(source: EventSource, event: unknown, deliveryId: string): Identity | Problem {
  const given = source.id === undefined ? deliveryId : valueAt(event, source.id);
  const { data: id } = idSchema.safeParse(typeof given === 'number' ? String(given) : given);
  if (id === undefined) {
    const where = source.id ?? 'webhook-id';
    return new Problem('invalid_request', `The event needs an id of up to 200 characters at ${where}.`);
  }
  if (source.version === undefined) return { id, version: 0, slot: id };

  const written = valueAt(event, source.version);
  const version = orderOf(written);
  return Number.isFinite(version)
    ? { id, version, slot: `${id}@${written}` }
    : new Problem('invalid_request', `The event needs a number or an RFC 3339 time at ${source.version}.`);
}

function orderOf(version: unknown): number {
  if (typeof version === 'number') return version;
  if (typeof version !== 'string') return Number.NaN;
  if (/^\d{1,15}(\.\d{1,9})?$/.test(version)) return Number(version);
  return time.safeParse(version).success ? Date.parse(version) : Number.NaN;
}

import { hash } from 'node:crypto';
import type { Rulebook } from '../../config/rulebook.ts';
import { EVENT_VARIABLES, type EventSource } from '../../config/schema/triggers.ts';
import { compileCondition } from '../../policy/condition.ts';
import { valueAt } from '../../policy/pointer.ts';
import { id as idSchema } from '../../wire/primitives.ts';
import { Problem } from '../../wire/problems.ts';
import { type Headers, senderOf } from './senders.ts';
import { configured, type Definition } from './trigger.ts';
import { NO_VERSION, type Version, versionOf } from './version.ts';

/** A delivery's body, read, and its headers. */
export type Received = { event: unknown; headers: Headers };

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
  version: Version;
  slot: string;
}

/** The newest version of an event that a trigger has dealt with. */
export interface Sighting {
  trigger: string;
  /** A digest of the source's name and the event's id. */
  event: string;
  version: Version;
  /** The latest task that it started. Empty if no version has started one. */
  task: string;
}

export const listenersOf = (rulebook: Rulebook, source: string, received: Received): Listener[] =>
  Object.entries(rulebook.config.triggers).flatMap(([name, { source: own, when, edited }]) => {
    const definition = own === source && configured(rulebook, name);
    if (!definition) return [];
    const wants = when === undefined || compileCondition(when, EVENT_VARIABLES)(received);
    return { name, definition, edited, wants };
  });

/** A problem matters only to a trigger that wants the event: a sender's other events have no id of this kind. */
export function identify(source: EventSource, { event, headers }: Received): Identity | Problem {
  const sender = senderOf(source);
  const given = source.id === undefined ? sender.id?.(event, headers) : valueAt(event, source.id);
  const id = idOf(given);
  if (id === undefined && source.id === undefined) {
    // Where only the body is signed, the same body is the same event, whatever a replay's headers say.
    const digest = hash('sha256', JSON.stringify(given || event)).slice(0, 32);
    return { id: digest, version: NO_VERSION, slot: idOf(headers[sender.deliveryHeader ?? '']) ?? digest };
  }
  if (id === undefined)
    return new Problem('invalid_request', `The event needs an id of up to 200 characters at ${source.id}.`);
  if (source.version === undefined) return { id, version: NO_VERSION, slot: id };

  const written = valueAt(event, source.version);
  const version = versionOf(written);
  return version
    ? { id, version, slot: `${id}@${written}` }
    : new Problem(
        'invalid_request',
        `The event needs a number, or a time such as 2030-01-07T09:00:00Z, at ${source.version}.`,
      );
}

const idOf = (given: unknown): string | undefined =>
  idSchema.safeParse(typeof given === 'number' ? String(given) : given).data;

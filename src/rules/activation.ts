import type { Config } from '../config/schema/index.ts';
import { digestOf } from '../policy/digest.ts';
import { type Changes, type LedgerEvent, SIGNOFF } from './changes.ts';
import { draw } from './jobs.ts';

/** How a version of the config came to be active. */
export interface Activation {
  version: number;
  at: number;
  by: 'start' | 'reload';
  /** The digest of the file as it was written, before any variable was filled in. */
  file: string;
  /** The earlier version that it brought back. */
  repeats: number | null;
  /** Names from the config, and none of its values. */
  changed: Difference[];
  /** The first of the versions that the admins are told of in one message. Nobody is told of an installation's first. */
  notice: number | null;
}

/** A section, and those of its entries that have names. */
type Difference = {
  section: string;
  names: string[];
};

const ONE_NOTICE_FOR_MS = 600_000;

/** Compared as text, since the order of tool patterns matters. */
export const isSame = (one: unknown, other: unknown): boolean =>
  JSON.stringify(one) === JSON.stringify(other);

export const activatedEvent = (version: number, config: Config): Pick<LedgerEvent, 'type' | 'data'> => ({
  type: 'config.activated',
  data: { version, digest: digestOf(config) },
});

/**
 * Puts a change on record, and tells the admins. Changes that come close together share the message that `opener` began.
 * An edit notifies nobody, so the first step back begins another.
 */
export function activated(
  made: Omit<Activation, 'changed' | 'notice'>,
  { before, after }: { before: Config | undefined; after: Config },
  opener: Activation | undefined,
): Changes {
  if (!before) return { activations: [{ ...made, changed: [], notice: null }] };
  const joins =
    opener && made.at - opener.at < ONE_NOTICE_FOR_MS && (made.repeats === null || opener.repeats !== null);
  const notice = joins ? opener.version : made.version;
  return {
    activations: [{ ...made, changed: differences(before, after), notice }],
    jobs: [draw('config', String(notice), SIGNOFF)],
  };
}

function differences(before: Config, after: Config): Difference[] {
  return changedKeys(before, after).map((section) => {
    const [old, next] = [before, after].map((config) => config[section as keyof Config]);
    return { section, names: hasNames(old) && hasNames(next) ? changedKeys(old, next) : [] };
  });
}

const hasNames = (section: unknown): section is Record<string, unknown> =>
  typeof section === 'object' && section !== null && !Array.isArray(section);

const changedKeys = (before: Record<string, unknown>, after: Record<string, unknown>): string[] =>
  Object.keys({ ...before, ...after }).filter((key) => !isSame(before[key], after[key]));

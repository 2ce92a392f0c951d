import type { Core } from '../operations/core/core.ts';
import { scrubbed } from '../operations/secrets.ts';
import { quoted, replaceInexact } from '../wire/numbers.ts';
import { LIMITS } from '../wire/primitives.ts';

/** Leaves room for the record around it. */
const DEEPEST = LIMITS.depth - 8;

/** JSON if it is that, with each number that would be rounded as the text of its digits. Otherwise the text. */
export function parseAnswer(text: string): unknown {
  try {
    return JSON.parse(replaceInexact(text, quoted));
  } catch {
    return text === '' ? undefined : text;
  }
}

/** What a provider sent, as the store and every JSON reader can carry it, and with no secret in it. */
export const storable = (core: Core, value: unknown): unknown => scrubbed(core, carried(value));

export function carried(value: unknown, depth = 1): unknown {
  if (typeof value === 'string') return carriedText(value);
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER ? String(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (depth > DEEPEST) return '[nested too deeply]';
  if (Array.isArray(value)) return value.map((item) => carried(item, depth + 1));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [carriedText(key), carried(item, depth + 1)]),
  );
}

const carriedText = (text: string): string => text.toWellFormed().replaceAll('\0', '\uFFFD');

import type { Core } from '../operations/core/core.ts';
import { scrubbed } from '../operations/secrets.ts';
import { LIMITS } from '../wire/primitives.ts';

/** Leaves room for the record around it. */
const DEEPEST = LIMITS.depth - 8;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const isTooLarge = (number: number): boolean => Math.abs(number) > Number.MAX_SAFE_INTEGER;

/** JSON if it is that, with numbers past 2^53 as their exact digits in a string. Otherwise the text. */
export function parseAnswer(text: string): unknown {
  try {
    // Only well-formed JSON is scanned, which keeps the scan linear.
    JSON.parse(text);
  } catch {
    return text === '' ? undefined : text;
  }
  return JSON.parse(
    text.replace(STRING_OR_NUMBER, (token) => (isTooLarge(Number(token)) ? `"${token}"` : token)),
  );
}

/** What a provider sent, as the store and every JSON reader can carry it, and with no secret in it. */
export const storable = (core: Core, value: unknown): unknown => scrubbed(core, carried(value, 1));

function carried(value: unknown, depth: number): unknown {
  if (typeof value === 'string') return carriedText(value);
  if (typeof value === 'number') return isTooLarge(value) ? String(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (depth > DEEPEST) return '[nested too deeply]';
  if (Array.isArray(value)) return value.map((item) => carried(item, depth + 1));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [carriedText(key), carried(item, depth + 1)]),
  );
}

const carriedText = (text: string): string => text.toWellFormed().replaceAll('\0', '\uFFFD');

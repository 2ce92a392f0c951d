import { endOfString, replaceInexact } from './numbers.ts';
import { LIMITS } from './primitives.ts';
import { Problem } from './problems.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

function refuseNumber(): never {
  throw new Problem(
    'invalid_json',
    'A number is past 2^53 or has too many digits, and would be rounded. Send it as a string.',
  );
}

/**
 * Parses JSON, refusing whatever an approver and a tool might read differently. `inexact` may give the JSON to
 * stand in for a number that would be rounded.
 */
export function parseExactJson(
  bytes: Uint8Array,
  inexact: (number: string) => string = refuseNumber,
): unknown {
  let value: unknown;
  let written: number;
  try {
    const text = replaceInexact(utf8.decode(bytes), inexact);
    written = countStrings(text);
    value = JSON.parse(text);
  } catch (error) {
    if (error instanceof Problem) throw error;
    // The parser's own message quotes the text, which may hold a secret.
    const position = /at position \d+/.exec(String(error))?.[0];
    throw new Problem('invalid_json', `The body is not JSON in UTF-8${position ? ` (${position})` : ''}.`);
  }
  // JSON.parse keeps the last of two equal keys, so a duplicate shows as a string gone missing.
  if (checkExact(value) !== written) throw new Problem('invalid_json', 'An object has the same key twice.');
  return value;
}

/** Refuses a parsed value that cannot be carried exactly. Returns how many keys and strings it holds. */
export function checkExact(value: unknown, depth = 1): number {
  if (typeof value === 'string') {
    if (value.includes('\0')) throw new Problem('invalid_json', 'A string holds a NUL character.');
    if (!value.isWellFormed()) throw new Problem('invalid_json', 'A string holds a lone surrogate.');
    return 1;
  }
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) refuseNumber();
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > LIMITS.depth) throw tooDeep();

  let strings = 0;
  if (Array.isArray(value)) for (const item of value) strings += checkExact(item, depth + 1);
  else
    for (const key in value) strings += checkExact(key) + checkExact(value[key as keyof object], depth + 1);
  return strings;
}

/** Also refuses deep nesting, before the parser spends anything on it. */
function countStrings(text: string): number {
  let strings = 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      strings++;
      at = endOfString(text, at);
    } else if (character === '{' || character === '[') {
      if (++depth > LIMITS.depth) throw tooDeep();
    } else if (character === '}' || character === ']') depth--;
  }
  return strings;
}

const tooDeep = () => new Problem('too_deep', `The JSON is nested more than ${LIMITS.depth} levels deep.`);

import type { Span } from './form.ts';
import { isNamedSecret, NAMED } from './names.ts';
import { PROGRAMS } from './programs.ts';
import { TOKENS } from './tokens.ts';

const FORMS = [...TOKENS, ...NAMED, ...PROGRAMS];

/** Every form has a sign or a long word in it, so most names, ids and numbers are never scanned. */
const MAY_HOLD_SECRET = /[ :=>]|\S{16}/;
const HEADER = /^(?:(?:proxy-)?authorization|(?:set-)?cookie)$/i;

/** Longer base64 is decoded on its card, which masks what it finds there. */
const SHORT_BASE64 = /^[A-Za-z\d+/]{16,199}={0,2}$/;

function encodesSecret(text: string): boolean {
  if (!SHORT_BASE64.test(text)) return false;
  const plain = Buffer.from(text, 'base64').toString('latin1');
  return /^[ -~\t\r\n]+$/.test(plain) && secretSpans(plain).length > 0;
}

/** Where the secrets are in a text, given its key in an object or the words `before` it in a command. */
export function secretSpans(text: string, key = '', before = ''): Span[] {
  if (isNamedSecret(key, text) || encodesSecret(text)) return [[0, text.length]];
  const lead = HEADER.test(key) ? `${key}: ` : before;
  const whole = lead + text;
  if (!MAY_HOLD_SECRET.test(whole)) return [];
  return FORMS.flatMap((form) => form(whole))
    .filter(([, end]) => end > lead.length)
    .map(([start, end]) => [Math.max(0, start - lead.length), end - lead.length]);
}

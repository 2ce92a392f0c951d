import type { Span } from './form.ts';
import { isNamedSecret, NAMED } from './names.ts';
import { PROGRAMS } from './programs.ts';
import { TOKENS } from './tokens.ts';

const FORMS = [...TOKENS, ...NAMED, ...PROGRAMS];

/** Every form has a sign or a long word in it, so most names, ids and numbers are never scanned. */
const MAY_HOLD_SECRET = /[ :=>]|\S{16}/;
const HEADER = /^(?:(?:proxy-)?authorization|(?:set-)?cookie)$/i;

/** Where the secrets are in a text, given its key in an object or the words `before` it in a command. */
export function secretSpans(text: string, key = '', before = ''): Span[] {
  if (isNamedSecret(key, text)) return [[0, text.length]];
  const lead = HEADER.test(key) ? `${key}: ` : before;
  const whole = lead + text;
  if (!MAY_HOLD_SECRET.test(whole)) return [];
  return FORMS.flatMap((form) => form(whole))
    .filter(([, end]) => end > lead.length)
    .map(([start, end]) => [Math.max(0, start - lead.length), end - lead.length]);
}

import { matchesPattern } from '../patterns.ts';

/** Stands in a word for text that is known only once the command runs. No real argument can hold it. */
export const UNKNOWN = '\0';

/** Stands for what is typed into the command after it has started. */
export const TYPED = `${UNKNOWN}typed${UNKNOWN}`;

export const isUnknown = (text: string): boolean => text.includes(UNKNOWN);

export const hasWildcard = (text: string): boolean => /[*?[]/.test(text);

export const isVague = (text: string): boolean => isUnknown(text) || hasWildcard(text);

/** Errs towards yes: `[a-z]` is taken for any character, and case is ignored. */
export function mayMatch(wildcard: string, name: string): boolean {
  const pattern = wildcard.toLowerCase().replace(/\[(\[:\w+:\]|[^[\]])*\]/g, '?');
  if (!pattern.includes('*') && pattern.length !== name.length) return false;
  return matchesPattern(pattern.replace(/[*?]+/g, '*'), name.toLowerCase());
}

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** By its name alone, since only the developer's computer knows. */
export const looksLikeFile = (path: string): boolean => /[^.]\.\w+$/.test(path);

export const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);

const MOST_ALTERNATIVES = 64;
const LONGEST_WORD = 4_096;

/** `a{b,c}` is `ab` and `ac`. A range such as `{1..9}` becomes a wildcard. */
export function expandBraces(text: string): string[] {
  const done: string[] = [];
  const waiting = [text];
  for (let steps = 0; waiting.length > 0; steps++) {
    const next = waiting.shift() as string;
    if (steps > 2 * MOST_ALTERNATIVES || next.length > LONGEST_WORD) return [UNKNOWN];
    const group = [...next.matchAll(/\{([^{}]*)\}/g)].find(([, inner = '']) => /,|\.\./.test(inner));
    if (!group) {
      done.push(next);
      continue;
    }
    const [whole, inner = ''] = group;
    const choices = inner.includes(',') ? inner.split(',') : ['*'];
    if (choices.length > MOST_ALTERNATIVES) return [UNKNOWN];
    waiting.push(
      ...choices.map((one) => next.slice(0, group.index) + one + next.slice(group.index + whole.length)),
    );
  }
  return done;
}

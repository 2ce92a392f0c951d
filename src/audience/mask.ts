import { secretSpans } from './secrets/find.ts';
import type { Span } from './secrets/form.ts';

export const MASK = '‹secret›';

const SHORTEST_MARKED = 3;
/** A password such as `postgres` is also a word, and masking that everywhere would wreck the text. */
const DISTINCTIVE = /^(?![A-Za-z][a-z_-]*$)\S{8,}$/;
/** Each is looked for in every text. Past this many, texts are masked whole. */
const MOST_REPEATED = 100;
/** How many earlier items of a command's list of words can say that an item is a password. */
const WORDS_BEFORE = 8;
const LONGEST_WORD = 40;

const VALUE_KEY = /^(?:Parameter)?value$/i;
const NAME_KEYS = ['key', 'name', 'Key', 'Name', 'ParameterKey'];
const ARGUMENTS_KEY = /^(?:args|arguments|argv)$/;
const PROGRAM_KEYS = ['command', 'cmd', 'program', 'executable'];

/** Copies a JSON value with its secrets masked. Of an object that is cut from a larger one, pass that `whole`. */
export type Masker = <T>(value: T, whole?: object) => T;

/**
 * Masks what is recognised as a secret, and whatever repeats a secret of `source`. `marked` are values that
 * are known to be secret, however they look. Undefined when there is nothing to mask in `source`.
 */
export function maskerOf(source: unknown, marked: unknown[] = []): Masker | undefined {
  const secrets = new Set(marked.flatMap(textsIn).filter(({ length }) => length >= SHORTEST_MARKED));
  let isClean = secrets.size === 0;
  rewrite(source, (text, spans) => {
    isClean &&= spans.length === 0;
    for (const span of spans) if (DISTINCTIVE.test(text.slice(...span))) secrets.add(text.slice(...span));
    return text;
  });
  if (isClean) return undefined;
  const forms = [...secrets].flatMap((secret) => [
    ...new Set([secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())]),
  ]);
  const repeatsIn = (text: string): Span[] =>
    secrets.size > MOST_REPEATED ? [[0, text.length]] : forms.flatMap((form) => placesOf(form, text));

  const cover: Change = (text, spans, isKey) => covered(text, isKey ? spans : spans.concat(repeatsIn(text)));
  return <T>(value: T, whole?: object) =>
    (whole ? rewriteEntries(value as object, cover, whole) : rewrite(value, cover)) as T;
}

export const masked = <T>(value: T): T => maskerOf(value)?.(value) ?? value;

/** It does not ask who put the mask there, so an agent gains nothing by writing one. */
export const holdsMask = (value: unknown): boolean => JSON.stringify(value).includes(MASK);

function textsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function placesOf(secret: string, text: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length))
    spans.push([at, at + secret.length]);
  return spans;
}

/** Spans that overlap share one mask. */
function covered(text: string, spans: Span[]): string {
  let shown = '';
  let from = 0;
  for (const [start, end] of spans.sort(([one], [other]) => one - other)) {
    if (end <= from) continue;
    if (start > from || shown === '') shown += text.slice(from, start) + MASK;
    from = end;
  }
  return shown + text.slice(from);
}

type Change = (text: string, secrets: Span[], isKey?: boolean) => string;

/** Passes each key, text and number through `change`, with the places of the secrets in it. */
function rewrite(value: unknown, change: Change, key = '', before = ''): unknown {
  if (typeof value === 'string' || typeof value === 'number') {
    const text = String(value);
    const changed = change(text, secretSpans(text, key, before));
    return changed === text ? value : changed;
  }
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value))
    return value.map((item, index) => rewrite(item, change, key, wordsBefore(value, index, before)));
  return rewriteEntries(value, change, value);
}

/** One entry may say what another holds: a variable's name beside its value, or a program beside its arguments. */
function rewriteEntries(value: object, change: Change, whole: object): unknown {
  const beside = (keys: string[]) =>
    keys.map((key) => (whole as Record<string, unknown>)[key]).find((text) => typeof text === 'string');
  let hidden = 0;
  return Object.fromEntries(
    Object.entries(value).map(([inner, item]) => {
      const shown = change(inner, secretSpans(inner), true);
      const named = (VALUE_KEY.test(inner) && beside(NAME_KEYS)) || inner;
      const program = ARGUMENTS_KEY.test(inner) && beside(PROGRAM_KEYS);
      const before = program ? `${program.slice(-LONGEST_WORD)} ` : '';
      // Two masked keys must not become one.
      return [shown === inner ? inner : `${shown} ${++hidden}`, rewrite(item, change, named, before)];
    }),
  );
}

/** The command so far, where a list may be a command's words and this one may belong to an option. */
function wordsBefore(list: unknown[], index: number, program: string): string {
  const isOption = (item: unknown) => typeof item === 'string' && item.startsWith('-');
  if (!isOption(list[index]) && !isOption(list[index - 1])) return '';
  const words = list.slice(Math.max(0, index - WORDS_BEFORE), index);
  return (
    program + words.map((word) => `${typeof word === 'string' ? word.slice(-LONGEST_WORD) : ''} `).join('')
  );
}

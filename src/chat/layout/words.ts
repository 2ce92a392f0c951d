import type { Block, Button, Line, Span } from '../view.ts';

export const text = (...line: Span[]): Block => ({ type: 'text', line });

export const aside = (...line: Span[]): Block => ({ type: 'text', line, subtle: true });

export const labelled = (label: string, ...line: Line): Block => text({ bold: `${label}: ` }, ...line);

export const DIVIDER: Block = { type: 'divider' };

type Maybe<T> = T | false | undefined | null | '' | 0;

/** Leaves out whatever a condition turned off. */
export const present = <T>(...items: Maybe<T>[]): T[] => items.filter((item): item is T => Boolean(item));

export function buttons(...candidates: Maybe<Button>[]): Block | undefined {
  const row = present(...candidates);
  return row.length > 0 ? { type: 'buttons', buttons: row } : undefined;
}

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count} ${count === 1 ? one : many}`;

const list = new Intl.ListFormat('en-GB');
const MOST_LISTED = 8;

export const listed = (items: readonly string[]): string =>
  list.format(
    items.length > MOST_LISTED
      ? [...items.slice(0, MOST_LISTED), `${items.length - MOST_LISTED} more`]
      : items,
  );

export const capitalised = (words: string): string => words.replace(/^./, (first) => first.toUpperCase());

export const sentence = (words: string): string => `${words.replace(/[.\s]+$/, '')}.`;

/** To the nearest unit that a person would use. */
export function span(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1_000));
  if (seconds < 90) return `${seconds} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3_600) return `${Math.round(seconds / 3_600)} h`;
  return `${Math.round(seconds / 86_400)} days`;
}

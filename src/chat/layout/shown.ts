import { visible, visibleProse } from '../../audience/visible.ts';
import type { Code } from '../view.ts';
import { withVisibleEnds, withVisibleRuns } from './blanks.ts';
import { isolated } from './direction.ts';

/** A value as it is drawn, with what its caption must add for it to be read exactly. */
export interface Shown {
  text: string;
  /** Undoing them in this order gives the value back. */
  remarks: string[];
  form?: Code['form'];
}

/** What is known of the tool that a value is for, and how the reader wants it. */
export interface Setting {
  /** With no diff, and nothing decoded. */
  inFull: boolean;
  /** Two masks are alike whatever is behind them, so a diff of masked texts could fold a change away. */
  mayCompare: boolean;
  toolName: string;
  /** Masks the secrets that come to light when a text is decoded. */
  masked(text: string): string;
  /** Whether its schema names this key. */
  declares(key: string): boolean;
}

export const ENDS_LINE = 'ends with a line break';

const PLAIN_KEY = /^[\p{L}\p{N}_$-]+$/u;
const COMMAND_KEY = /^(commands?|cmd|argv|script|code|sql)$/i;
const FILE_KEY = /^(patch|diff|(old|new)_?(string|str|text|source))$/i;

/** Whether an argument of this name usually holds something that is run. */
export const holdsCommand = (key: string): boolean => COMMAND_KEY.test(key);

/** The same, or a piece of a file. */
export const holdsCode = (key: string): boolean => holdsCommand(key) || FILE_KEY.test(key);

/** A key that could pass for a path, or for one of the card's own labels, is quoted. */
export const keyName = (key: string): string =>
  withVisibleRuns(visible(PLAIN_KEY.test(key) ? key : JSON.stringify(key)));

export const isContainer = (value: unknown): value is object => typeof value === 'object' && value !== null;

export const hasLines = (value: unknown): value is string =>
  typeof value === 'string' && value.includes('\n') && value.trim() !== '';

/** Text as it stands in a block of code. */
export const asLines = (text: string, isCommand: boolean): string =>
  isolated(withVisibleEnds(visible(text)), isCommand);

/** Text that is read and never approved, so its line endings and no-break spaces need no remark. */
export const asProse = (text: string): string => isolated(visibleProse(text.replaceAll('\r\n', '\n')));

/** A value with no parts, or a list of such. Text is bare, unless that would hide its edges or make "50" look like 50. */
export function onOneLine(value: unknown, isCommand: boolean, isBare = readsAsText(value)): string {
  if (Array.isArray(value)) return `[${value.map((item) => onOneLine(item, isCommand, false)).join(', ')}]`;
  if (typeof value !== 'string') return JSON.stringify(value);
  return isolated(withVisibleRuns(visible(isBare ? value : JSON.stringify(value))), isCommand);
}

const readsAsText = (value: unknown): boolean =>
  typeof value === 'string' && value !== '' && value.trim() === value && !readsAsJson(value);

export function readsAsJson(text: string): boolean {
  // Most text fails this, which saves the cost of an exception.
  if (!/^\s*(["[{\d-]|true|false|null)/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const LONGEST_SHORT_LIST = 160;

/** Whether `onOneLine` suits it. A long list of texts reads better with a line for each. */
export function isOneLine(value: unknown): boolean {
  if (!isContainer(value)) return !hasLines(value);
  if (!Array.isArray(value)) return Object.keys(value).length === 0;
  if (value.some((item) => isContainer(item) || hasLines(item))) return false;
  return (
    value.every((item) => typeof item !== 'string') || JSON.stringify(value).length <= LONGEST_SHORT_LIST
  );
}

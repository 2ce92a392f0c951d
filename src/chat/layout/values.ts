import { visible } from '../../audience/visible.ts';
import type { Block } from '../view.ts';
import { withVisibleEnds } from './edges.ts';
import { weigh } from './literal.ts';
import { present } from './words.ts';

const MOST_FIELDS = 24;
const MOST_DEPTH = 3;
const LONGEST_NAME = 80;
const LONGEST_INLINE = 160;
const LARGEST_INDENTED = 20_000;
const MOST_GROWTH = 5;

const PLAIN_KEY = /^[\p{L}\p{N}_$-]+$/u;
const CODE_KEY = /^(command|cmd|script|code|sql|patch|diff|(old|new)_?(string|str|text|source))$/i;

/** Whether an argument of this name usually holds a command or a piece of a file. */
export const holdsCode = (key: string): boolean => CODE_KEY.test(key);

/** A key that could pass for a path, or for one of the card's own labels, is quoted. */
export const keyName = (key: string): string => visible(PLAIN_KEY.test(key) ? key : JSON.stringify(key));

/** A JSON value, whole, as fields where it has few and short parts, and as a block of text where not. */
export function blocksOfValue(name: string, value: unknown, key = ''): Block[] {
  const whole = { path: name, key, value };
  const leaves: Leaf[] = [];
  return (collect(whole, 1, leaves) ? leaves : [whole]).flatMap(blocksOfLeaf);
}

interface Leaf {
  path: string;
  key: string;
  value: unknown;
}

function collect(leaf: Leaf, depth: number, leaves: Leaf[]): boolean {
  const { path, value } = leaf;
  if (weigh(path) > LONGEST_NAME) return false;
  const isList = Array.isArray(value);
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const isShortList = isList && entries.length <= 12 && entries.every(([, item]) => typeof item !== 'object');
  if (
    entries.length === 0 ||
    depth > MOST_DEPTH ||
    (isShortList && JSON.stringify(value).length <= LONGEST_INLINE)
  ) {
    return leaves.push(leaf) <= MOST_FIELDS;
  }
  return entries.every(([key, item]) =>
    collect(
      { path: isList ? `${path}[${key}]` : `${path}.${keyName(key)}`, key, value: item },
      depth + 1,
      leaves,
    ),
  );
}

function blocksOfLeaf({ path: name, key, value }: Leaf): Block[] {
  const isCode = typeof value === 'string' && value.trim() !== '' && holdsCode(key);
  const { shown, remarks = [] } =
    typeof value === 'string' ? textOf(value, isCode) : { shown: visible(jsonOf(value)) };
  const remarked = (caption: string) => (remarks.length > 0 ? `${caption} (${remarks.join(', ')})` : caption);
  if (weigh(name) > LONGEST_NAME) {
    return [
      { type: 'code', caption: 'An argument with a long name', text: name },
      { type: 'code', caption: remarked('Its value'), text: shown },
    ];
  }
  if (isCode || remarks.length > 0 || weigh(shown) > LONGEST_INLINE || shown.includes('\n'))
    return [{ type: 'code', caption: remarked(name), text: shown }];
  return [{ type: 'fields', fields: [{ name, value: [shown] }] }];
}

/** Bare, unless that would hide its edges or make "50" look like 50. Lines and code are never quoted. */
function textOf(value: string, isCode: boolean): { shown: string; remarks?: string[] } {
  const trimmed = value.trim();
  if (trimmed === '' || !(isCode || value.includes('\n'))) {
    const isBare = trimmed !== '' && trimmed === value && !readsAsJson(value);
    return { shown: visible(isBare ? value : JSON.stringify(value)) };
  }
  const endsLine = value.endsWith('\n');
  return {
    shown: withVisibleEnds(visible(endsLine ? value.slice(0, -1) : value)),
    remarks: present(readsAsJson(value) && 'as text', endsLine && 'ends with a line break'),
  };
}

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

/** On one line if it is short, and indented unless that would multiply its size. */
export function jsonOf(value: unknown): string {
  const compact = JSON.stringify(value);
  if (compact.length > LARGEST_INDENTED) return compact;
  const indented = JSON.stringify(value, null, 2);
  if (compact.length <= LONGEST_INLINE) return indented.replace(/,\n */g, ', ').replace(/\n */g, '');
  return indented.length > MOST_GROWTH * compact.length ? compact : indented;
}

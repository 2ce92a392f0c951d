import { visible } from '../../audience/visible.ts';
import type { Block } from '../view.ts';

const MOST_FIELDS = 24;
const MOST_DEPTH = 3;
const LONGEST_NAME = 60;
const LONGEST_INLINE = 160;
/** Indenting can multiply a deep document's size, so a large one stays compact. */
const LARGEST_INDENTED = 20_000;

const PLAIN_KEY = /^[\p{L}\p{N}_$-]+$/u;
const READS_AS_JSON = /^(true|false|null|-?\d[\d.eE+-]*)$|^["[{]/;

/** A key that could pass for a path, or for one of the card's own labels, is quoted. */
export const keyName = (key: string): string => visible(PLAIN_KEY.test(key) ? key : JSON.stringify(key));

/** A JSON value, whole, as fields where it has few and short parts, and as a block of text where not. */
export function blocksOfValue(name: string, value: unknown): Block[] {
  const leaves: [string, unknown][] = [];
  const fits = collect(name, value, 1, leaves);
  return (fits ? leaves : [[name, value] as const]).flatMap(([path, leaf]) => blocksOfLeaf(path, leaf));
}

function collect(path: string, value: unknown, depth: number, leaves: [string, unknown][]): boolean {
  const isList = Array.isArray(value);
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const isShortList = isList && entries.length <= 12 && entries.every(([, item]) => typeof item !== 'object');
  if (
    entries.length === 0 ||
    depth > MOST_DEPTH ||
    (isShortList && JSON.stringify(value).length <= LONGEST_INLINE)
  ) {
    return leaves.push([path, value]) <= MOST_FIELDS && path.length <= LONGEST_NAME;
  }
  return entries.every(([key, item]) =>
    collect(isList ? `${path}[${key}]` : `${path}.${keyName(key)}`, item, depth + 1, leaves),
  );
}

function blocksOfLeaf(name: string, value: unknown): Block[] {
  const shown = visible(typeof value === 'string' ? stringOf(value) : jsonOf(value));
  if (name.length > LONGEST_NAME) {
    return [
      { type: 'code', caption: 'An argument with a long name', text: name },
      { type: 'code', caption: 'Its value', text: shown },
    ];
  }
  if (shown.length > LONGEST_INLINE || shown.includes('\n'))
    return [{ type: 'code', caption: name, text: shown }];
  return [{ type: 'fields', fields: [{ name, value: [shown] }] }];
}

/** Bare, unless that would hide its edges or make "50" look like 50. */
function stringOf(value: string): string {
  const hasEdges = value.includes('\n') ? value.trim() !== '' : value !== '' && value === value.trim();
  return hasEdges && (value.includes('\n') || !READS_AS_JSON.test(value)) ? value : JSON.stringify(value);
}

function jsonOf(value: unknown): string {
  const compact = JSON.stringify(value);
  if (compact.length > LARGEST_INDENTED) return compact;
  const indented = JSON.stringify(value, null, 2);
  return compact.length <= LONGEST_INLINE ? indented.replace(/,\n */g, ', ').replace(/\n */g, '') : indented;
}

import { isDeepStrictEqual } from 'node:util';
import { masked } from '../../audience/mask.ts';
import { isObject } from '../../policy/subschemas.ts';
import type { Block } from '../view.ts';
import { withVisibleEdges } from './blanks.ts';
import { diffOfLines, diffOfPatch, diffOfTexts, editIn } from './diff.ts';
import { isolated } from './direction.ts';
import { weigh } from './literal.ts';
import { outlineOf } from './outline.ts';
import { isPatch } from './patch.ts';
import {
  hasLines,
  holdsCode,
  holdsCommand,
  isContainer,
  isOneLine,
  keyName,
  readsAsJson,
  type Setting,
  type Shown,
} from './shown.ts';
import { shownValue } from './structure.ts';
import { rowsOf } from './table.ts';
import { shownBytes, shownText } from './text.ts';

const MOST_FIELDS = 24;
const LONGEST_NAME = 80;
const LONGEST_INLINE = 160;
const HEAVIEST_INLINE = 600;

const ANY_TOOL: Setting = { inFull: false, mayCompare: true, toolName: '', masked, declares: () => false };

/** A value or a part of one, under its path. `shown` is set where it has a form of its own, such as a diff. */
interface Entry {
  path: string;
  key: string;
  value: unknown;
  isCommand: boolean;
  shown?: Shown | undefined;
  isTable?: true;
}

/** A JSON value, whole: as fields where it has few and short parts, and in blocks where not. */
export function blocksOfValue(name: string, value: unknown, key = '', setting = ANY_TOOL): Block[] {
  return entriesOf({ path: name, key, value, isCommand: holdsCommand(key) }, setting).flatMap(blocksOfEntry);
}

/** What a value was before it was edited. Of a long one, a diff, so that nobody has to hunt for the change. */
export function blocksOfChange(
  name: string,
  was: unknown,
  now: unknown,
  key: string,
  setting: Setting,
): Block[] {
  if (isDeepStrictEqual(was, now)) return [];
  const isLong = [was, now].some((value) => hasLines(value) || JSON.stringify(value).length > LONGEST_INLINE);
  const diff = isLong && setting.mayCompare && diffOf(was, now, holdsCommand(key));
  return diff
    ? blocksOfShown(`${name} (was → is now)`, diff)
    : blocksOfValue(`${name} (was)`, was, key, setting);
}

function diffOf(was: unknown, now: unknown, isCommand: boolean): Shown | undefined {
  if (typeof was === 'string' && typeof now === 'string') return diffOfTexts(was, now, isCommand);
  if (!isContainer(was) || !isContainer(now) || isOneLine(was) || isOneLine(now)) return undefined;
  return diffOfLines(outlineOf(was, isCommand), outlineOf(now, isCommand));
}

function entriesOf(entry: Entry, setting: Setting): Entry[] {
  const { path, key, value, isCommand } = entry;
  if (typeof value === 'string')
    return [{ path, key, value, isCommand, shown: formOf(value, isCommand, setting) }];
  if (!isContainer(value) || isOneLine(value)) return [entry];
  const isList = Array.isArray(value);
  const edit = isObject(value) && !isCommand ? editIn(value, setting) : undefined;
  const parts: Entry[] = [];
  for (const [name, item] of Object.entries(value)) {
    const inner = isList ? `${path}[${name}]` : `${path}.${keyName(name)}`;
    if (isTooLong(inner, LONGEST_NAME)) return [entry];
    const part = {
      path: inner,
      key: isList ? key : name,
      value: item,
      isCommand: isCommand || holdsCommand(name),
    };
    if (name === edit?.old)
      parts.push({ ...part, path: `${inner} → ${edit.new}`, shown: diffOfTexts(edit.was, edit.now, false) });
    else if (name !== edit?.new) for (const each of entriesOf(part, setting)) parts.push(each);
  }
  if (parts.some(({ shown }) => shown)) return parts;
  if (isList && rowsOf(value, isCommand)) return [{ ...entry, isTable: true }];
  return parts.length <= MOST_FIELDS || parts.some(({ isTable }) => isTable) ? parts : [entry];
}

/** A command is always drawn as it is written, so that nothing in it can pass for a summary or an unchanged line. */
function formOf(text: string, isCommand: boolean, setting: Setting): Shown | undefined {
  if (setting.inFull) return undefined;
  if (isPatch(text, isCommand, setting.toolName)) return diffOfPatch(text);
  return isCommand ? undefined : shownBytes(text, setting);
}

function blocksOfEntry({ path, key, value, isCommand, shown }: Entry): Block[] {
  if (shown) return blocksOfShown(path, shown);
  const isText = typeof value === 'string' && value.trim() !== '';
  if (isText && (hasLines(value) || holdsCode(key) || (/^[[{]/.test(value) && readsAsJson(value))))
    return blocksOfShown(path, shownText(value, isCommand));
  const whole = shownValue(value, isCommand);
  if (whole.remarks.length > 0 || isTooLong(whole.text, LONGEST_INLINE) || isTooLong(path, LONGEST_NAME))
    return blocksOfShown(path, whole);
  return [{ type: 'fields', fields: [{ name: isolated(path, true), value: [whole.text] }] }];
}

export function blocksOfShown(path: string, { text, remarks, form }: Shown): Block[] {
  const name = isolated(path, true);
  const block = (caption: string): Block => ({
    type: 'code',
    caption: remarks.length > 0 ? `${caption} (${remarks.join(', ')})` : caption,
    text: withVisibleEdges(text),
    ...(form && { form }),
  });
  if (!isTooLong(path, LONGEST_NAME)) return [block(name)];
  return [{ type: 'code', caption: 'An argument with a long name', text: name }, block('Its value')];
}

const isTooLong = (text: string, longest: number): boolean =>
  text.length > longest || weigh(text) > HEAVIEST_INLINE;

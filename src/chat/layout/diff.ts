import { createHash } from 'node:crypto';
import { escaped } from '../../audience/visible.ts';
import { withVisibleSpaces } from './blanks.ts';
import { conventionsOf } from './conventions.ts';
import { lineChanges, type MarkedLine } from './line-changes.ts';
import { asLines, ENDS_LINE, type Setting, type Shown } from './shown.ts';
import { AFTER_MARK } from './stretches.ts';
import { counted, present } from './words.ts';

const CONTEXT = 3;
const FEWEST_FOLDED = 3;

const OLD_KEY = /^old(_?(?:string|str|text))$/i;

/**
 * The keys of a text and of its replacement, if these arguments have them. A diff leaves unchanged lines out,
 * so it is drawn only where the tool would look the old text up: otherwise an agent could hide new lines by
 * repeating them in an old text that nothing reads.
 */
export function editIn(
  args: Record<string, unknown>,
  { mayCompare, declares }: Setting,
): { old: string; new: string; was: string; now: string } | undefined {
  if (!mayCompare || (args.command ?? 'str_replace') !== 'str_replace' || 'insert_line' in args)
    return undefined;
  for (const [old, was] of Object.entries(args)) {
    if (typeof was !== 'string' || !OLD_KEY.test(old)) continue;
    const key = old.replace(OLD_KEY, 'new$1');
    const now = args[key];
    if (typeof now === 'string' && now !== was && (declares(old) || !declares(key)))
      return { old, new: key, was, now };
  }
  return undefined;
}

export function diffOfTexts(was: string, now: string, isCommand: boolean): Shown {
  const { without, remarks } = conventionsOf([was, now], isCommand);
  const endLines = [was, now].every((text) => text === '' || text.endsWith('\n'));
  const linesOf = (text: string) =>
    text === '' ? [] : asLines(without(text).slice(0, endLines ? -1 : undefined), isCommand).split('\n');
  return diffOfLines(linesOf(was), linesOf(now), present(endLines && ENDS_LINE, ...remarks));
}

export const diffOfLines = (was: string[], now: string[], remarks: string[] = []): Shown =>
  drawn(folded(lineChanges(was, now)), remarks);

/** A unified or Codex patch, whole, with the marks of a diff. */
export function diffOfPatch(patch: string): Shown {
  const { without, remarks } = conventionsOf([patch], false);
  const endsLine = patch.endsWith('\n');
  const written = without(patch)
    .slice(0, endsLine ? -1 : undefined)
    .split('\n');
  const namesFile = (at: number) =>
    ['--- ', '+++ ', '@@'].every((start, offset) => written[at + offset]?.startsWith(start));
  const lines = written.map((line, at): MarkedLine => {
    const [first] = line;
    if ((first !== '-' && first !== '+' && first !== ' ') || namesFile(at) || namesFile(at - 1))
      return { mark: '', text: line };
    return { mark: first === ' ' ? '·' : first, text: line.slice(1) };
  });
  // The patch of a Windows file has that file's line endings in the file's lines, and not in its own.
  const isWindows =
    lines.some(({ mark }) => mark) && lines.every(({ mark, text }) => !mark || text.endsWith('\r'));
  const shown = lines.map(({ mark, text }) => ({
    mark,
    text: mark
      ? asLines(isWindows ? text.slice(0, -1) : text, false)
      : asLines(text, true).replace(/^[·⋯]/, escaped),
  }));
  return drawn(shown, present(isWindows && 'a Windows file', endsLine && ENDS_LINE, ...remarks));
}

/** The checksum keeps two edits apart that differ only in the lines left out. */
function folded(lines: MarkedLine[]): MarkedLine[] {
  return groupsOf(lines).flatMap((group, index, groups) => {
    const from = index === 0 ? 0 : CONTEXT;
    const to = group.length - (index === groups.length - 1 ? 0 : CONTEXT);
    if (isChanged(group[0]) || to - from < FEWEST_FOLDED) return group;
    const hidden = group.slice(from, to).map(({ text }) => text);
    const checksum = createHash('sha256').update(hidden.join('\n')).digest('hex').slice(0, 8);
    const fold: MarkedLine = { mark: '', text: `⋯ ${hidden.length} unchanged lines #${checksum}` };
    return [...group.slice(0, from), fold, ...group.slice(to)];
  });
}

const isChanged = (line: MarkedLine | undefined): boolean => line?.mark === '-' || line?.mark === '+';

/** Changed and unchanged lines by turns. */
function groupsOf(lines: MarkedLine[]): MarkedLine[][] {
  const groups: MarkedLine[][] = [];
  for (const [index, line] of lines.entries()) {
    if (index === 0 || isChanged(line) !== isChanged(lines[index - 1])) groups.push([]);
    groups.at(-1)?.push(line);
  }
  return groups;
}

function drawn(lines: MarkedLine[], remarks: string[]): Shown {
  const count = (wanted: string) => lines.filter(({ mark }) => mark === wanted).length;
  return {
    form: 'diff',
    text: groupsOf(lines)
      .flatMap(withChangedSpaces)
      .map(({ mark, text }) => (mark && text ? `${mark}${AFTER_MARK}${text}` : mark + text))
      .join('\n'),
    remarks: [`${counted(count('-'), 'line')} removed`, `${count('+')} added`, ...remarks],
  };
}

/** Where a line changes in its blanks alone, shows them: those of its indent, or else all. */
function withChangedSpaces(group: MarkedLine[]): MarkedLine[] {
  if (!isChanged(group[0])) return group;
  const ink = (text: string) => text.replace(/[ ␣⇥]/g, '');
  const byInk = (wanted: string) =>
    new Map(group.filter(({ mark }) => mark === wanted).map(({ text }) => [ink(text), text]));
  const [removed, added] = [byInk('-'), byInk('+')];
  const unindented = (text: string) => text.replace(/^[ ⇥]+/, '');
  return group.map(({ mark, text }) => {
    const other = (mark === '-' ? added : removed).get(ink(text));
    if (other === undefined || other === text) return { mark, text };
    const blanks = unindented(other) === unindented(text) ? /^[ ⇥]+/ : /.+/;
    return { mark, text: text.replace(blanks, withVisibleSpaces) };
  });
}

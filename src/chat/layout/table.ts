import { isObject } from '../../policy/subschemas.ts';
import { isolated } from './direction.ts';
import { weigh } from './literal.ts';
import { holdsCommand, isOneLine, keyName, onOneLine } from './shown.ts';

/** How many characters of code fit across a phone. */
const WIDTH = 34;
const GAP = '  ';
const MISSING = '—';
const MOST_COLUMNS = 24;
const HEAVIEST_NAME = 200;
const HEAVIEST_CELL = 1_000;

type Row = Map<string, { value: unknown; isCommand: boolean }>;

/** Whether these are objects with mostly the same keys, whose values each take one line. */
export function rowsOf(list: unknown[], inCommand: boolean): Row[] | undefined {
  const rows: Row[] = [];
  const columns = new Set<string>();
  let filled = 0;
  for (const item of list) {
    const row: Row = new Map();
    if (!isObject(item) || !fill(row, item, '', inCommand)) return undefined;
    for (const column of row.keys()) columns.add(column);
    if (columns.size > MOST_COLUMNS) return undefined;
    filled += row.size;
    rows.push(row);
  }
  return rows.length > 1 && 2 * filled > rows.length * columns.size ? rows : undefined;
}

function fill(row: Row, object: object, prefix: string, inCommand: boolean): boolean {
  return Object.entries(object).every(([key, value]) => {
    const column = `${prefix}${keyName(key)}`;
    const isCommand = inCommand || holdsCommand(key);
    if (weigh(column) > HEAVIEST_NAME) return false;
    if (!isOneLine(value)) return isObject(value) && fill(row, value, `${column}.`, isCommand);
    row.set(column, { value, isCommand });
    return weigh(onOneLine(value, isCommand)) <= HEAVIEST_CELL;
  });
}

/** Numbered rows under a heading. A column that would make it wider than a phone goes under each row instead. */
export function tableOf(rows: Row[]): string[] {
  const numbers = padded(['#', ...rows.map((_, index) => String(index + 1))], false);
  const aligned = [numbers];
  const below: string[][] = [];
  let width = widthOf(numbers[0] ?? '');
  const indent = ' '.repeat(width) + GAP;

  for (const column of new Set(rows.flatMap((row) => [...row.keys()]))) {
    const name = isolated(column, true);
    const cells = rows.map((row) => row.get(column));
    const texts = cells.map((cell) => {
      if (!cell) return MISSING;
      return cell.value === MISSING ? `"${MISSING}"` : onOneLine(cell.value, cell.isCommand);
    });
    const needed = GAP.length + widest([name, ...texts]);
    if (width + needed <= WIDTH) {
      width += needed;
      const isNumbers = cells.every((cell) => !cell || typeof cell.value === 'number');
      aligned.push(padded([name, ...texts], isNumbers));
    } else below.push(['', ...texts.map((text) => (text === MISSING ? '' : `${indent}${name}: ${text}`))]);
  }
  return numbers.flatMap((_, line) => [
    aligned
      .map((cells) => cells[line])
      .join(GAP)
      .trimEnd(),
    ...below.flatMap((cells) => cells[line] || []),
  ]);
}

const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);

function padded(texts: string[], toTheRight: boolean): string[] {
  const width = widest(texts);
  return texts.map((text) => {
    const padding = ' '.repeat(width - widthOf(text));
    return toTheRight ? padding + text : text + padding;
  });
}

/** In columns of a monospaced font, roughly. Cells are told apart by the gap, so a miss only looks untidy. */
const widthOf = (text: string): number =>
  text
    .replace(/[\p{M}\p{Cf}]/gu, '')
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu, '..').length;

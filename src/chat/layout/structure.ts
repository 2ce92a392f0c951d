import { conventionsOf } from './conventions.ts';
import { outlineOf } from './outline.ts';
import { holdsCommand, isContainer, isOneLine, onOneLine, type Shown } from './shown.ts';
import { rowsOf, tableOf } from './table.ts';
import { counted } from './words.ts';

/** Any value in one piece: on a line, as a table or as an outline. */
export function shownValue(written: unknown, isCommand: boolean): Shown {
  const texts: string[] = [];
  let holdsOne = isCommand;
  mapTexts(written, (text, key) => {
    texts.push(text);
    holdsOne ||= holdsCommand(key);
    return text;
  });
  const { without, remarks } = conventionsOf(texts, holdsOne);
  const value = remarks.length > 0 ? mapTexts(written, without) : written;
  if (!isContainer(value) || isOneLine(value)) return { text: onOneLine(value, isCommand), remarks };

  const rows = Array.isArray(value) ? rowsOf(value, isCommand) : undefined;
  if (rows)
    return {
      form: 'table',
      text: tableOf(rows).join('\n'),
      remarks: [counted(rows.length, 'row'), ...remarks],
    };
  const count = counted(Object.keys(value).length, Array.isArray(value) ? 'item' : 'key');
  return { text: outlineOf(value, isCommand).join('\n'), remarks: [count, ...remarks] };
}

/** Copies a value with each text changed. `key` is the nearest key above the text. */
function mapTexts(value: unknown, change: (text: string, key: string) => string, key = ''): unknown {
  if (typeof value === 'string') return change(value, key);
  if (!isContainer(value)) return value;
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, key));
  return Object.fromEntries(
    Object.entries(value).map(([inner, item]) => [inner, mapTexts(item, change, inner)]),
  );
}

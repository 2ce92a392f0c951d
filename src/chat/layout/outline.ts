import { isolated } from './direction.ts';
import { asLines, hasLines, holdsCommand, isOneLine, keyName, onOneLine } from './shown.ts';

const DEEPEST_INDENT = 8;

/** Past a point the depth is written out, so that nesting cannot multiply a value's size. */
const indentAt = (depth: number): string =>
  depth <= DEEPEST_INDENT ? '  '.repeat(depth) : `${'  '.repeat(DEEPEST_INDENT)}(${depth}) `;

/** An object or a list as indented lines, one for each part. Text in lines keeps them, each behind a bar. */
export function outlineOf(whole: object, inCommand: boolean): string[] {
  const lines: string[] = [];
  function add(container: object, depth: number, isCommand: boolean): void {
    for (const [key, value] of Object.entries(container)) {
      const name = Array.isArray(container) ? `[${key}]` : isolated(keyName(key), true);
      const label = `${indentAt(depth)}${name}:`;
      const isRun = isCommand || holdsCommand(key);
      lines.push(isOneLine(value) ? `${label} ${onOneLine(value, isRun)}` : label);
      if (hasLines(value)) {
        const bar = `${'  '.repeat(Math.min(depth + 1, DEEPEST_INDENT))}|`;
        for (const line of asLines(value, isRun).split('\n')) lines.push(line ? `${bar} ${line}` : bar);
      } else if (!isOneLine(value)) add(value, depth + 1, isRun);
    }
  }
  add(whole, 0, inCommand);
  return lines;
}

import { diffArrays } from 'diff';

/** A line with `-` if it goes, `+` if it comes and `·` if it stays. One with no mark is no line of the file. */
export interface MarkedLine {
  mark: '-' | '+' | '·' | '';
  text: string;
}

/** A search for N differences takes up to N steps for each line, and N² more. */
const mostDifferences = (lines: number): number =>
  Math.ceil(Math.min(10 * Math.sqrt(lines), 50_000_000 / lines));

/** Every line of both texts, in order. */
export function lineChanges(was: string[], now: string[]): MarkedLine[] {
  const shortest = Math.min(was.length, now.length);
  let head = 0;
  while (head < shortest && was[head] === now[head]) head++;
  let tail = 0;
  while (head + tail < shortest && was.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const middle = (lines: string[]) => lines.slice(head, lines.length - tail);
  const kept = (text: string): MarkedLine => ({ mark: '·', text });
  return [
    ...was.slice(0, head).map(kept),
    ...changesBetween(middle(was), middle(now)),
    ...was.slice(was.length - tail).map(kept),
  ];
}

function changesBetween(was: string[], now: string[]): MarkedLine[] {
  const lines: MarkedLine[] = [];
  let [inWas, inNow] = [0, 0];
  for (const common of [...commonLines(was, now), undefined]) {
    for (; was[inWas] !== common; inWas++) lines.push({ mark: '-', text: was[inWas] ?? '' });
    for (; now[inNow] !== common; inNow++) lines.push({ mark: '+', text: now[inNow] ?? '' });
    if (common !== undefined) lines.push({ mark: '·', text: common });
    inWas++;
    inNow++;
  }
  return lines;
}

/**
 * The lines that stay. Those on one side only are left out of the search, which leaves it little to do. It is
 * bounded by steps and not by time, so that every replica draws the same pages. Past the bound no line stays.
 */
function commonLines(was: string[], now: string[]): string[] {
  const [inWas, inNow] = [new Set(was), new Set(now)];
  const changes = diffArrays(
    was.filter((line) => inNow.has(line)),
    now.filter((line) => inWas.has(line)),
    { maxEditLength: mostDifferences(was.length + now.length) },
  );
  return (changes ?? []).flatMap(({ added, removed, value }) => (added || removed ? [] : value));
}

import { weigh } from './literal.ts';

/** No written text is drawn with a no-break space in it, so none can pass for a mark. */
export const AFTER_MARK = '\u00a0';

/** A piece of a diff that is drawn in one style. The style only helps the eye: the marks say it all. */
export interface Stretch {
  text: string;
  change?: 'removed' | 'added';
  /** The words in which a line differs from its replacement. */
  stressed?: true;
}

const SEPARATES = /[\s\p{P}=+<>|$␣⇥]/u;

export const markOf = (line: string): string => /^[-+·]\u00a0/.exec(line)?.[0] ?? '';

export function stretchesOf(diff: string): Stretch[] {
  const stretches: Stretch[] = [];
  const add = (next: Stretch) => {
    const last = stretches.at(-1);
    if (last && last.change === next.change && last.stressed === next.stressed) last.text += next.text;
    else if (next.text) stretches.push(next);
  };
  const lines = diff.split(/(?<=\n)/);
  const changes = lines.map(changeOf);
  for (let from = 0; from < lines.length; ) {
    let middle = from;
    while (changes[middle] === 'removed') middle++;
    let to = middle;
    while (changes[to] === 'added') to++;
    const pairs = middle - from === to - middle ? to - middle : 0;
    for (const end = Math.max(to, from + 1); from < end; from++) {
      const [line = '', change] = [lines[from], changes[from]];
      const other = pairs > 0 ? lines[from < middle ? from + pairs : from - pairs] : undefined;
      const [start, stop] = other ? differing(line.trimEnd(), other.trimEnd()) : [0, 0];
      add({ text: line.slice(0, start), change });
      if (stop > start) add({ text: line.slice(start, stop), change, stressed: true });
      add({ text: line.slice(Math.max(start, stop)), change });
    }
  }
  return stretches;
}

/** Each stretch starts a run, and a run with a colour or stress takes more room than a plain one. */
export const weighDiff = (diff: string): number =>
  stretchesOf(diff).reduce((sum, { text, stressed }) => {
    const runWeight = stressed ? 55 : 37;
    return sum + runWeight + weigh(text, runWeight);
  }, 0);

const changeOf = (line: string): Stretch['change'] =>
  /^[-+](\u00a0|\n|$)/.test(line) ? (line[0] === '-' ? 'removed' : 'added') : undefined;

/** Whole words, so that no letter is parted from its accent. Nothing where the lines share no end, or read from the right. */
function differing(line: string, other: string): [start: number, stop: number] {
  const first = 1 + AFTER_MARK.length;
  let start = first;
  while (start < line.length && line[start] === other[start]) start++;
  let stop = line.length;
  const most = Math.min(line.length, other.length) - start;
  for (let same = 0; same < most && line[stop - 1] === other.at(-1 - same); same++) stop--;
  const isInWord = (at: number) => !SEPARATES.test(line[at - 1] ?? ' ') && !SEPARATES.test(line[at] ?? ' ');
  while (isInWord(start)) start--;
  while (isInWord(stop)) stop++;
  return (start === first && stop === line.length) || line.includes('\u2067') ? [0, 0] : [start, stop];
}

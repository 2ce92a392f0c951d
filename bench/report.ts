import { CONTENDERS, type Contender } from './contenders.ts';
import { type Figure, median, type Target } from './scenario.ts';

export interface Sample extends Figure {
  contender: Contender;
  scenario: string;
}

export const format = (value: number): string =>
  Number.isNaN(value) ? '' : value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 2 : 0 });

function verdict(target: Target | undefined, figure: number, ratio: number): string {
  if (!target) return '';
  const judge = (wanted: string, value: number, met: boolean) =>
    Number.isNaN(value) ? wanted : `${wanted}: ${met ? 'met' : 'MISSED'}`;
  if ('under' in target) return judge(`under ${target.under}`, figure, figure < target.under);
  if ('atMost' in target) return judge(`ratio at most ${target.atMost}`, ratio, ratio <= target.atMost);
  return judge(`ratio at least ${target.atLeast}`, ratio, ratio >= target.atLeast);
}

/** A Markdown table of medians, with a row for each measure. */
export function report(samples: Sample[]): string {
  const nameOf = ({ scenario, measure }: Sample) => `${scenario}: ${measure}`;
  const rows = [...new Map(samples.map((sample) => [nameOf(sample), sample]))].map(
    ([name, { target, beside }]) => {
      const [signoff, baseline] = CONTENDERS.map((contender) =>
        median(
          samples
            .filter((one) => one.contender === contender && nameOf(one) === name)
            .map(({ value }) => value),
        ),
      );
      const [what, other] = beside ?? ['baseline', baseline];
      const ratio = signoff / other;
      const compared = Number.isNaN(other) ? '' : `${format(other)} (${what})`;
      return [name, format(signoff), compared, format(ratio), verdict(target, signoff, ratio)];
    },
  );
  const heading = ['Measure', 'Signoff', 'Beside', 'Ratio', 'Target'];
  const widths = heading.map((title, column) =>
    Math.max(title.length, ...rows.map((row) => row[column].length)),
  );
  return [heading, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

import { Cards, DAY_MS } from '../rules/policy/figures.ts';
import { ANSWERS, type Answer } from '../rules/policy/past.ts';
import type { Report } from '../rules/policy/report.ts';
import { amountOf } from '../rules/policy/words.ts';
import { type Html, html } from './html.ts';

const ANSWER_NAMES: Record<Answer, string> = {
  approved: 'Approved',
  denied: 'Denied',
  edited: 'Edited',
  expired: 'Expired',
  closed: 'Withdrawn or cancelled',
  waiting: 'Waiting',
  handled: 'Questions and hand-offs',
};
const MOST_COLUMNS = 92;

const percent = (share: number): string => `${Number((share * 100).toFixed(2))}%`;

export const dayOf = (at: number, year?: 'numeric'): string =>
  new Date(at).toLocaleDateString('en-GB', { day: 'numeric', month: 'short', year, timeZone: 'UTC' });

const answersIn = ({ answers }: Cards): Answer[] => ANSWERS.filter((answer) => answers[answer] > 0);

/** Each answer's part of a bar, as shares of `most`. */
function partsOf(cards: Cards, most: number) {
  let reached = 0;
  return answersIn(cards).map((answer) => {
    const [start, size] = [reached, cards.answers[answer] / most];
    reached += size;
    return { answer, start, size };
  });
}

const inWords = (cards: Cards): string =>
  answersIn(cards)
    .map((answer) => `${ANSWER_NAMES[answer]}: ${cards.answers[answer].toLocaleString('en')}`)
    .join(', ');

export const legend = (cards: Cards): Html =>
  html`<ul class="legend">${answersIn(cards).map(
    (answer) => html`<li><i class="${answer}"></i>${ANSWER_NAMES[answer]}</li>`,
  )}</ul>`;

export const stackedBar = (cards: Cards, most: number): Html =>
  html`<svg class="bar" role="img" aria-label="${inWords(cards) || 'No cards'}"><title>${inWords(cards)}</title>${partsOf(
    cards,
    most,
  ).map(
    ({ answer, start, size }) =>
      html`<rect class="${answer}" x="${percent(start)}" width="${percent(size)}" height="100%"/>`,
  )}</svg>`;

export const plainBar = (share: number): Html =>
  html`<svg class="bar" aria-hidden="true"><rect class="plain" width="${percent(share)}" height="100%"/></svg>`;

/** A column for each day, or for several days where there are too many. */
export function cardsOverTime({ from, until, figures }: Report): Html {
  const first = Math.max(Math.floor(from / DAY_MS), Math.min(...figures.days.keys()) - 30);
  const last = Math.max(Math.floor((until - 1) / DAY_MS), ...figures.days.keys());
  const days = last - first < MOST_COLUMNS ? 1 : 7 * Math.ceil((last - first + 1) / MOST_COLUMNS / 7);
  const columns = Array.from({ length: Math.floor((last - first) / days) + 1 }, () => new Cards());
  for (const [day, cards] of figures.days)
    for (const answer of ANSWERS)
      columns[Math.floor((day - first) / days)]?.add(answer, cards.answers[answer]);
  const most = Math.max(...columns.map(({ total }) => total));
  const year = last - first > 300 ? 'numeric' : undefined;
  const startOf = (index: number) => dayOf((first + index * days) * DAY_MS, year);
  const width = Math.min(0.76 / columns.length, 0.12);
  const column = (cards: Cards, index: number) => {
    const x = percent((index + 0.5) / columns.length - width / 2);
    return html`<g><title>${startOf(index)}. ${inWords(cards)}</title>${partsOf(cards, most).map(
      ({ answer, start, size }) =>
        html`<rect class="${answer}" x="${x}" width="${percent(width)}" y="${percent(1 - start - size)}" height="${percent(size)}"/>`,
    )}</g>`;
  };
  const step = Math.ceil(columns.length / (year ? 3 : 5));
  const label = (_: Cards, index: number) =>
    index % step === Math.floor((step - 1) / 2) &&
    html`<text x="${percent((index + 0.5) / columns.length)}" y="16">${startOf(index)}</text>`;
  const unit = days === 1 ? 'day' : days === 7 ? 'week' : `${days / 7} weeks`;
  const peak = `${amountOf(most, 'card')} in ${days > 7 ? unit : `a ${unit}`}`;
  return html`<h2>Cards by ${unit}</h2>${legend(figures.cards)}<p class="peak">${peak}</p>
<svg class="days" role="img" aria-label="Cards over time, with at most ${peak}">${columns.map(column)}</svg>
<svg class="axis" aria-hidden="true">${columns.map(label)}</svg>`;
}

import { masked } from '../audience/mask.ts';
import { visible } from '../audience/visible.ts';
import { span } from '../chat/layout/words.ts';
import type { Cards, Figures, RuleFigures, Waits } from '../rules/policy/figures.ts';
import { amountOf, shareOf } from '../rules/policy/words.ts';
import { dayOf, plainBar, stackedBar } from './charts.ts';
import { type Html, html } from './html.ts';

const ROWS = { open: 8, most: 200 };
const LONGEST_COVER = 200;
const WAITS: [label: string, untilSeconds: number][] = [
  ['Under a minute', 60],
  ['1 to 5 minutes', 300],
  ['5 to 15 minutes', 900],
  ['15 minutes to an hour', 3_600],
  ['1 to 4 hours', 14_400],
  ['Longer', Number.POSITIVE_INFINITY],
];

/** Those with the most cards first, and the others folded away. */
function rows<Row extends { cards: Cards }>(
  all: Row[],
  what: string,
  draw: (row: Row, most: number) => Html,
): Html {
  const sorted = all.toSorted((one, other) => other.cards.total - one.cards.total);
  const most = sorted[0]?.cards.total ?? 1;
  const list = (from: number, until: number) =>
    html`<ul class="rows">${sorted.slice(from, until).map((row) => html`<li>${draw(row, most)}</li>`)}</ul>`;
  const beyond = (shown: number) => amountOf(sorted.length - shown, `more ${what}`);
  if (sorted.length <= ROWS.open) return list(0, ROWS.open);
  return html`${list(0, ROWS.open)}<details><summary>${beyond(ROWS.open)}</summary>${list(ROWS.open, ROWS.most)}${
    sorted.length > ROWS.most &&
    html`<p class="soft">And ${beyond(ROWS.most)}, with no more cards than these.</p>`
  }</details>`;
}

export const byRule = ({ rules }: Figures): Html => rows([...rules.values()], 'rule', ofRule);

function ofRule({ name, covers, cards, waits }: RuleFigures, most: number): Html {
  const { approved, denied, edited, expired } = cards.answers;
  const median = waits.percentile(50);
  const share = (count: number, label: string) =>
    html`<li title="${amountOf(count, 'card')}"><b>${count > 0 ? shareOf(count, cards.total).replace('under ', '<') : '–'}</b> ${label}</li>`;
  const cut = covers.length > LONGEST_COVER ? `${covers.slice(0, LONGEST_COVER).toWellFormed()}…` : covers;
  return html`<div><p class="head"><b>${visible(name)}</b> <span>${amountOf(cards.total, 'card')}</span></p>
${stackedBar(cards, most)}<p class="soft">${visible(cut.replace(/\s+/g, ' '))}</p></div>
<ul class="figures">${share(approved, 'approved')}${share(denied, 'denied')}${share(edited, 'edited')}${share(expired, 'expired')}<li><b>${median === undefined ? '–' : span(median)}</b> median</li></ul>`;
}

export const byAgent = ({ agents }: Figures): Html =>
  rows(
    [...agents].map(([name, counted]) => ({ name, ...counted })),
    'agent',
    ({ name, calls, cards }, most) =>
      html`<div><p class="head"><b>${name}</b> <span>${amountOf(cards.total, 'card')}</span></p>${stackedBar(cards, most)}
<p class="soft">${shareOf(cards.total, calls)} of its ${amountOf(calls, 'call')}</p></div>`,
  );

export function byWait(waits: Waits): Html {
  if (waits.count === 0) return html`<p>Nobody has answered yet.</p>`;
  const counts = WAITS.map(([, until], index) => waits.between(WAITS[index - 1]?.[1] ?? -Infinity, until));
  return html`<p class="soft">Half of the answers came within ${span(waits.percentile(50) ?? 0)}, and nine in ten within ${span(waits.percentile(90) ?? 0)}.</p>
<ul class="waits">${counts.map(
    (count, index) =>
      html`<li><p class="head"><span>${WAITS[index]?.[0]}</span> <span>${count.toLocaleString('en')}</span></p>${plainBar(count / Math.max(...counts))}</li>`,
  )}</ul>`;
}

export function unknownOutcomes({ unknown: { open, settled, oldest } }: Figures): Html {
  const earlier =
    settled > 0 && ` The outcome of ${amountOf(settled, 'write')} was unknown for a time, and is settled.`;
  if (open === 0) return html`<p>None is open.${earlier}</p>`;
  return html`<p>${amountOf(open, 'write')} may or may not have happened, and a person has yet to find out which.${earlier}</p>
<ul class="rows">${oldest.map(
    ({ ref, at, agent, tool }) =>
      html`<li><div><p><b><bdi>${visible(masked(tool))}</bdi></b> by ${agent}, ${dayOf(at, 'numeric')}</p><p class="soft"><code>signoff audit show ${ref}</code></p></div></li>`,
  )}</ul>${open > oldest.length && html`<p class="soft">These are the oldest. <code>signoff audit calls</code> marks them all.</p>`}`;
}

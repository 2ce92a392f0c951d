import { masked } from '../audience/mask.ts';
import { visible } from '../audience/visible.ts';
import { span } from '../chat/layout/words.ts';
import { FEWEST_APPROVALS } from '../rules/policy/bounds.ts';
import type { Cards, Figures, RuleFigures, Waits } from '../rules/policy/figures.ts';
import type { Proposal } from '../rules/policy/proposals.ts';
import type { Report } from '../rules/policy/report.ts';
import { amountOf, shareOf } from '../rules/policy/words.ts';
import { ANSWER_NAMES, answersIn, cardsByDay, dayOf, legend, plainBar, stackedBar } from './charts.ts';
import { type Html, html } from './html.ts';
import { STYLE } from './style.ts';

/** The page runs no script and asks for nothing. */
export const REPORT_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

const MOST_ROWS = 25;
const WAITS: [label: string, untilSeconds: number][] = [
  ['Under a minute', 60],
  ['1 to 5 minutes', 300],
  ['5 to 15 minutes', 900],
  ['15 minutes to an hour', 3_600],
  ['1 to 4 hours', 14_400],
  ['Longer', Number.POSITIVE_INFINITY],
];

/** One file that needs no other. */
export function reportPage(report: Report): string {
  const { from, until, figures, proposals } = report;
  const period = [...new Set([from, Math.max(from, until - 1)].map((at) => dayOf(at, 'numeric')))].join(
    ' to ',
  );
  const charts = html`<section><h2>Cards by day</h2>${legend(figures.cards)}${figures.cards.total > 0 && cardsByDay(report)}</section>
<section><h2>Cards by rule</h2>${legend(figures.cards)}${byRule(figures)}</section>
<div class="pair">
<section><h2>Cards by agent</h2>${byAgent(figures)}</section>
<section><h2>How long people took</h2>${byWait(figures.waits)}</section>
</div>`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${REPORT_POLICY}">
<link rel="icon" href="data:,">
<title>Signoff report, ${period}</title>
${STYLE}
</head>
<body><main>
<header><h1>Signoff report</h1><p class="soft">${period}, in UTC. A card is one call that people were asked about.</p></header>
${tiles(figures)}
<section><h2>Proposed rules</h2>${proposals.length > 0 ? proposals.map(proposed) : NO_PROPOSAL}</section>
${figures.cards.total > 0 ? charts : html`<section><h2>Cards</h2><p>Nobody was asked about any call in this time.</p></section>`}
<section><h2>Unknown outcomes</h2>${unknown(figures)}</section>
<footer>Private work is in no count. Nothing here has been applied: put a rule in a copy of the config, and try it with <code>signoff replay</code>.</footer>
</main></body>
</html>
`.markup;
}

function tiles({ calls, cards, waits, unknown }: Figures): Html {
  const { approved, denied, edited } = cards.answers;
  const answered = approved + denied + edited;
  const median = waits.percentile(50);
  return html`<ul class="tiles">
<li><b>${cards.total.toLocaleString('en')}</b> <span>${cards.total === 1 ? 'card' : 'cards'}, for ${shareOf(cards.total, calls)} of ${amountOf(calls, 'call')}</span></li>
<li><b>${answered > 0 ? shareOf(approved, answered) : '–'}</b> <span>approved, of ${amountOf(answered, 'answer')}</span></li>
<li><b>${median === undefined ? '–' : span(median)}</b> <span>median time to an answer</span></li>
<li class="${unknown.open > 0 && 'alarm'}"><b>${unknown.open.toLocaleString('en')}</b> <span>unknown ${unknown.open === 1 ? 'outcome' : 'outcomes'} to settle</span></li>
</ul>`;
}

const NO_PROPOSAL = html`<p>None. A rule is proposed once people have approved ${FEWEST_APPROVALS} calls of one kind, and denied none like them.</p>`;

const proposed = ({ finding, saving, check, place, yaml }: Proposal): Html =>
  html`<article><h3>${saving}</h3><p>${finding} ${check}</p><pre>${yaml.trimEnd()}</pre><p class="soft">${place}</p></article>`;

function rows<Row extends { cards: Cards }>(
  all: Row[],
  what: string,
  draw: (row: Row, most: number) => Html,
): Html {
  const sorted = all.toSorted((one, other) => other.cards.total - one.cards.total);
  const most = sorted[0]?.cards.total ?? 1;
  const rest = sorted.length - MOST_ROWS;
  return html`<ul class="rows">${sorted.slice(0, MOST_ROWS).map((row) => html`<li>${draw(row, most)}</li>`)}</ul>${
    rest > 0 &&
    html`<p class="soft">And ${amountOf(rest, `more ${what}`)}, with no more cards than these.</p>`
  }`;
}

const byRule = ({ rules }: Figures): Html =>
  rows([...rules.values()], 'rule', ({ name, covers, cards, waits }: RuleFigures, most) => {
    const median = waits.percentile(50);
    const shares = answersIn(cards).map(
      (answer) =>
        `${ANSWER_NAMES[answer]} ${cards.answers[answer].toLocaleString('en')} (${shareOf(cards.answers[answer], cards.total)})`,
    );
    return html`<p class="head"><span><b>${name}</b> <span class="soft">${visible(covers)}</span></span> <span>${amountOf(cards.total, 'card')}</span></p>
${stackedBar(cards, most)}<p class="soft">${shares.map((share) => share.replaceAll(' ', '\u00a0')).join(' · ')}${median !== undefined && ` · Median answer ${span(median)}`}</p>`;
  });

const byAgent = ({ agents }: Figures): Html =>
  rows(
    [...agents].map(([name, counted]) => ({ name, ...counted })),
    'agent',
    ({ name, calls, cards }, most) =>
      html`<p class="head"><b>${name}</b> <span>${amountOf(cards.total, 'card')} <span class="soft">of ${amountOf(calls, 'call')}</span></span></p>${stackedBar(cards, most)}`,
  );

function byWait(waits: Waits): Html {
  if (waits.count === 0) return html`<p>Nobody has answered yet.</p>`;
  const counts = WAITS.map(([, until], index) => waits.between(WAITS[index - 1]?.[1] ?? -Infinity, until));
  return html`<p class="soft">Half of the answers came within ${span(waits.percentile(50) ?? 0)}, and nine in ten within ${span(waits.percentile(90) ?? 0)}.</p>
<ul class="rows">${counts.map(
    (count, index) =>
      html`<li><p class="head"><span>${WAITS[index]?.[0]}</span> <span>${count.toLocaleString('en')}</span></p>${plainBar(count / Math.max(...counts))}</li>`,
  )}</ul>`;
}

function unknown({ unknown: { open, settled, oldest } }: Figures): Html {
  if (open + settled === 0) return html`<p>Every write’s outcome was known.</p>`;
  return html`<p>${amountOf(open + settled, 'write')} may or may not have happened when Signoff last heard. Settled since: ${settled}. Still open: ${open}.</p>
<ul class="rows">${oldest.map(
    ({ ref, at, agent, tool }) =>
      html`<li><p><b><bdi>${visible(masked(tool))}</bdi></b> by ${agent}, ${dayOf(at)}</p><p class="soft"><code>signoff audit show ${ref}</code></p></li>`,
  )}</ul>`;
}

import { span } from '../chat/layout/words.ts';
import { FEWEST_APPROVALS } from '../rules/policy/bounds.ts';
import type { Figures } from '../rules/policy/figures.ts';
import type { Proposal } from '../rules/policy/proposals.ts';
import type { Report } from '../rules/policy/report.ts';
import { amountOf, shareOf } from '../rules/policy/words.ts';
import { cardsOverTime, dayOf, legend } from './charts.ts';
import { type Html, html } from './html.ts';
import { byAgent, byRule, byWait, unknownOutcomes } from './lists.ts';
import { STYLE } from './style.ts';

/** The page runs no script and asks for nothing. */
export const REPORT_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

/** One file that needs no other. */
export function reportPage(report: Report): string {
  const { from, until, figures } = report;
  const period = [...new Set([from, Math.max(from, until - 1)].map((at) => dayOf(at, 'numeric')))].join(
    ' to ',
  );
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
${figures.calls === 0 ? NO_CALLS : sections(report)}
<footer>Private work, which includes all that is done with a personal key, is in no count.</footer>
</main></body>
</html>
`.markup;
}

const NO_CALLS = html`<section><h2>No calls to count</h2><p>Once agents have made calls, this page shows the cards that people got, and the rules that would save some.</p></section>`;

function sections(report: Report): Html {
  const { figures, proposals } = report;
  const unknown = html`<section id="unknown"><h2>Unknown outcomes</h2>${unknownOutcomes(figures)}</section>`;
  const agents = html`<section><h2>Cards by agent</h2>${byAgent(figures)}</section>`;
  if (figures.cards.total === 0)
    return html`<section><h2>No cards</h2><p>Nobody was asked about any call in this time. To see how many cards other rules would have made, run <code>signoff replay draft.yaml</code>.</p></section>${agents}${unknown}`;
  return html`${tiles(figures)}
<section>${cardsOverTime(report)}</section>
<section><h2>Proposed rules</h2>${proposals.length > 0 ? [NOT_APPLIED, proposals.map(proposed)] : NO_PROPOSAL}</section>
<section><h2>Cards by rule</h2>${legend(figures.cards)}${byRule(figures)}</section>
<div class="pair">${agents}<section><h2>How long people took</h2>${byWait(figures.waits)}</section></div>
${unknown}`;
}

function tiles({ calls, cards, waits, unknown }: Figures): Html {
  const { approved, denied, edited } = cards.answers;
  const answered = approved + denied + edited;
  const median = waits.percentile(50);
  return html`<ul class="tiles">
<li><b>${cards.total.toLocaleString('en')}</b> <span>${cards.total === 1 ? 'card' : 'cards'}, for ${shareOf(cards.total, calls)} of ${amountOf(calls, 'call')}</span></li>
<li><b>${answered > 0 ? shareOf(approved, answered) : '–'}</b> <span>approved, of ${amountOf(answered, 'decision')}</span></li>
<li><b>${median === undefined ? '–' : span(median)}</b> <span>median time to an answer</span></li>
<li class="${unknown.open > 0 && 'alarm'}"><b>${unknown.open.toLocaleString('en')}</b> <span><a href="#unknown">unknown ${unknown.open === 1 ? 'outcome' : 'outcomes'}</a> to settle</span></li>
</ul>`;
}

const NO_PROPOSAL = html`<p>None. A rule is proposed once people have approved ${FEWEST_APPROVALS} calls of one kind, and denied none like them.</p>`;

const NOT_APPLIED = html`<p class="soft">Nothing has been applied. Put a rule in a copy of the config, and try it with <code>signoff replay</code>.</p>`;

const proposed = ({ title, finding, saving, check, place, yaml }: Proposal): Html =>
  html`<article><div><h3>${title}</h3><p class="saving">${saving}</p><p>${finding} ${check}</p></div><div><pre>${yaml.trimEnd()}</pre><p class="soft">${place}</p></div></article>`;

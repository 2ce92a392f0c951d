import { RECENT_DAYS, recentReport } from '../../operations/audit/report.ts';
import type { Report } from '../../rules/policy/report.ts';
import { amountOf, shareOf } from '../../rules/policy/words.ts';
import { isAdmin } from '../../rules/rights.ts';
import { Problem } from '../../wire/problems.ts';
import type { Feature, Visit } from '../feature.ts';
import { aside, buttons, DIVIDER, present, span, text } from '../layout/words.ts';
import type { Reply } from '../platform.ts';
import type { Block, Field, View } from '../view.ts';

const TITLE = `The last ${RECENT_DAYS} days`;
/** Slack opens a dialog only within three seconds of a command, and Teams waits five for the answer to a press. */
const PATIENCE_MS = { command: 1_500, press: 3_000 };

async function viewFor(visit: Visit, patienceMs: number): Promise<View> {
  if (!isAdmin(visit.core.rulebook, visit.person))
    throw new Problem('forbidden', 'Only an admin may see the report.');
  const report = await recentReport(visit.core, patienceMs);
  if (report) return { title: TITLE, blocks: blocksOf(report) };
  const again = visit.privately().button('Show the report', ['report'], { opensDialog: true });
  return {
    title: TITLE,
    blocks: present(text('Signoff is still counting. Try again in a moment.'), buttons(again)),
  };
}

function blocksOf({ figures, proposals }: Report): Block[] {
  const { calls, cards, waits, rules, unknown } = figures;
  const [busiest] = [...rules.values()].sort((one, other) => other.cards.total - one.cards.total);
  const median = waits.percentile(50);
  const ofCards = (count: number) => `${count.toLocaleString('en')} (${shareOf(count, cards.total)})`;
  const field = (name: string, value: string): Field => ({ name, value: [value] });
  const fields = present(
    field('Cards', `${cards.total.toLocaleString('en')}, of ${amountOf(calls, 'call')}`),
    cards.total && field('Approved', ofCards(cards.answers.approved)),
    cards.total && field('Denied', ofCards(cards.answers.denied)),
    cards.total && field('Expired', ofCards(cards.answers.expired)),
    median !== undefined && field('Median answer', span(median)),
    busiest && field('Most cards', `${busiest.name}: ${ofCards(busiest.cards.total)}`),
    field('Unknown outcomes', `${unknown.open} open, ${unknown.settled} settled`),
  );
  // Being an admin gives no right to read what an agent wrote.
  const best = proposals.find(({ quotes }) => !quotes);
  return [
    { type: 'fields', fields },
    DIVIDER,
    ...(best
      ? [
          text({ bold: best.title }),
          text(`${best.saving} ${best.finding} ${best.check}`),
          { type: 'code', text: best.yaml.trimEnd() } as const,
          aside(`${best.place} Nothing has been applied.`),
        ]
      : [text(proposals.length > 0 ? 'The whole report proposes a rule.' : 'There is no rule to propose.')]),
    aside(
      'Private work is in no count. For charts and every proposal, run ',
      { code: 'signoff report' },
      '.',
    ),
  ];
}

async function command(visit: Visit): Promise<Reply> {
  const view = await viewFor(visit, PATIENCE_MS.command);
  if (visit.place.kind !== 'shared') return { kind: 'dialog', view };
  const open = (await visit.here()).button('Open the report', ['report'], { opensDialog: true });
  return { kind: 'dialog', view, opener: { title: 'The report is private', blocks: present(buttons(open)) } };
}

export const report: Feature = {
  commands: { report: command },
  harmless: { report: async (visit) => ({ kind: 'dialog', view: await viewFor(visit, PATIENCE_MS.press) }) },
};

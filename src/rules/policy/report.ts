import { userOf } from '../../config/agent-names.ts';
import type { HistoryQuery } from '../../wire/audit.ts';
import { Evidence } from './evidence.ts';
import { Figures } from './figures.ts';
import { type History, type HistoryPage, type PastCall, wasRefusedByPerson } from './past.ts';
import { isReadable, PastJudge, taskOf } from './past-judge.ts';
import { type Proposal, proposalsFrom } from './proposals.ts';

export interface Report {
  from: number;
  until: number;
  figures: Figures;
  /** The best first. */
  proposals: Proposal[];
}

/** What a person does through an agent of their own is private too. */
const isPersonal = ({ agent }: PastCall): boolean => userOf(agent) !== undefined;

/** Reads the period once, and then every denial that is stored, from whatever time. */
export async function reportOn(
  history: History,
  period: Pick<HistoryQuery, 'from' | 'until'>,
): Promise<Report> {
  let begun: { figures: Figures; evidence: Evidence; now: number } | undefined;
  for await (const page of history(period)) {
    begun ??= begin(page);
    const { figures, evidence } = begun;
    Object.assign(evidence.judge.schemas, page.schemas);
    for (const [version, config] of Object.entries(page.configs)) figures.learn(Number(version), config);
    for (const call of page.calls) {
      if (call.private || isPersonal(call)) continue;
      figures.add(call);
      if (call.card && isReadable(call)) evidence.addCard(call, taskOf(page, call));
    }
  }
  if (!begun) throw new Error('The server sent no calls and no config.');
  const { figures, evidence, now } = begun;
  if (evidence.kinds.size > 0) await addDenials(evidence, history);
  const until = Math.min(period.until ? Date.parse(period.until) : now, now);
  return {
    from: Math.min(period.from ? Date.parse(period.from) : (figures.firstAt ?? now), until),
    until,
    figures,
    proposals: proposalsFrom(evidence, figures.cards.total),
  };
}

function begin({ configs, active, now, notDestructive }: HistoryPage) {
  const config = configs[active];
  if (!config) throw new Error('The server did not send its config.');
  return {
    figures: new Figures(config),
    evidence: new Evidence(new PastJudge(config, {}), new Set(notDestructive)),
    now,
  };
}

async function addDenials(evidence: Evidence, history: History): Promise<void> {
  for await (const page of history({ only: 'refused' })) {
    Object.assign(evidence.judge.schemas, page.schemas);
    for (const call of page.calls) {
      if (call.private) {
        if (call.refused) evidence.addPrivateDenial(call.agent, call.refused);
      } else if (isPersonal(call)) {
        if (call.args && wasRefusedByPerson(call)) evidence.addPrivateDenial(call.agent, call.tool);
      } else if (call.state === 'denied' || wasRefusedByPerson(call)) {
        evidence.addDenial(call, taskOf(page, call));
      }
    }
  }
}

import { Document, visit } from 'yaml';
import type { Config } from '../../config/schema/index.ts';
import { rule as ruleSettings } from '../../config/schema/rules.ts';
import { compileCondition, RULE_VARIABLES } from '../../policy/condition.ts';
import { type Bound, boundsOf, FEWEST_APPROVALS } from './bounds.ts';
import type { Denials, Evidence, Kind } from './evidence.ts';
import { PastJudge } from './past-judge.ts';
import { runTests } from './tests.ts';
import { amountOf, shareOf } from './words.ts';

const MOST_PROPOSALS = 5;

/** A rule for a person to consider. Nothing applies it. */
export interface Proposal {
  title: string;
  /** Whole sentences: what was approved, what it would save, what it was checked against, and where it goes. */
  finding: string;
  saving: string;
  check: string;
  place: string;
  yaml: string;
  /** It has text that an agent wrote, and the config does not. */
  quotes: boolean;
}

/** The allow rules that would have saved the most of `allCards`, and let through nothing that was denied. */
export function proposalsFrom(evidence: Evidence, allCards: number): Proposal[] {
  const candidates = [...evidence.kinds.values()].flatMap((kind) => {
    const denials = evidence.denialsOf(kind);
    if (!denials) return [];
    const own = denials.asked.filter(({ askedBy }) => askedBy === kind.rule?.key);
    const denied = own.map(({ call }) => call.args);
    // One that is erased still rules out the whole tool.
    const bounds = boundsOf(kind, denials.erased > 0 ? [...denied, {}] : denied);
    const [bound] = bounds.filter(({ approved }) => approved >= FEWEST_APPROVALS).sort(bySaving);
    return bound ? { kind, bound } : [];
  });
  const proposals: Proposal[] = [];
  const names = new Set(evidence.judge.config.rules.map(({ name }) => name?.toLowerCase()));
  for (const { kind, bound } of candidates.sort((one, other) => bySaving(one.bound, other.bound))) {
    if (proposals.length === MOST_PROPOSALS) break;
    const proposal = checked(evidence, kind, bound, freeName(kind.toolName, names), allCards);
    if (proposal) proposals.push(proposal);
  }
  return proposals;
}

const bySaving = (one: Bound, other: Bound) => other.cards - one.cards;

function freeName(tool: string, taken: Set<string | undefined>): string {
  const base = `allow-${tool
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 50)}`;
  let name = base;
  for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
  taken.add(name);
  return name;
}

/** It stands just before the rule that asks, and takes only calls of that rule's. An earlier limit still bounds its own. */
function conditionOf({ rule, earlier }: Kind, bound: Bound): string | undefined {
  const limited = earlier.filter(({ limit }) => limit).map(({ when }) => `!(${when})`);
  return [...(rule?.when ? [`(${rule.when})`] : []), ...limited, ...bound.clauses].join(' && ') || undefined;
}

function checked(
  evidence: Evidence,
  kind: Kind,
  bound: Bound,
  name: string,
  allCards: number,
): Proposal | undefined {
  const { config, schemas } = evidence.judge;
  const { agent, toolName, rule } = kind;
  const when = conditionOf(kind, bound);
  const denials = evidence.denialsOf(kind);
  if (!denials || !compiles(when)) return undefined;
  const written = { name, tools: [toolName], agents: [agent], when, decision: 'allow' };
  const rules = config.rules.toSpliced(
    rule ? rule.number - 1 : config.rules.length,
    0,
    ruleSettings.parse(written),
  );
  const draft = new PastJudge({ ...config, rules }, schemas);
  if (denials.asked.some(({ call, task }) => draft.verdictOn(call, task).decision === 'allow'))
    return undefined;

  const broken = failingTests(draft.config);
  return {
    title: `Let ${agent} call ${toolName}${bound.words}`,
    finding: `People approved all ${amountOf(bound.approved, 'such call')} that they answered.`,
    saving: `This rule would have saved ${amountOf(bound.cards, 'card')}, or ${shareOf(bound.cards, allCards)} of all cards.`,
    check: checkOf(denials),
    place: [
      rule ? `It goes just before rule ${rule.id}.` : 'It goes after the last rule.',
      ...(broken.length > 0 ? [`You would have to update ${broken.join(', ')}.`] : []),
    ].join(' '),
    yaml: yamlOf(written),
    quotes: bound.quotes || kind.tool.name !== toolName,
  };
}

function checkOf({ count, erased }: Denials): string {
  if (count + erased === 0) return 'None has been denied.';
  return [
    ...(count > 0
      ? [`Replayed against ${amountOf(count, 'denied call')} to this tool, it lets none through.`]
      : []),
    ...(erased > 0 ? [`Not checked: ${amountOf(erased, 'denied call')} past retention.`] : []),
  ].join(' ');
}

function yamlOf(rule: object): string {
  const document = new Document([rule]);
  visit(document, { Seq: (key, list) => void Object.assign(list, { flow: key === 'value' }) });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false }).replaceAll('${', () => '$${');
}

/** An argument may have a name that CEL keeps for itself, and a condition may end in a comment. */
function compiles(when: string | undefined): boolean {
  try {
    if (when) compileCondition(when, RULE_VARIABLES);
    return true;
  } catch {
    return false;
  }
}

function failingTests(draft: Config): string[] {
  const failing: string[] = [];
  runTests(draft, ([, index]) => failing.push(`tests[${String(index)}]`));
  return failing;
}

import { visible } from '../audience/visible.ts';
import type { Rule, Rulebook } from '../config/rulebook.ts';
import type { RuleSettings } from '../config/schema/rules.ts';
import { matchesAny } from '../policy/patterns.ts';
import type { Verdict } from '../rules/calls/judge.ts';
import { askedBy } from '../rules/policy/imagined.ts';

const MOST_TOOLS = 3;

const PASSED: Record<Verdict['passed'][number]['why'], (rule: Rule) => string> = {
  false: ({ when }) => `its condition is false: ${when}`,
  unevaluable: ({ when }) => `its condition could not be evaluated, which skips an allow rule: ${when}`,
  limit: () => 'the call does not fit in its limit',
  must_ask: () => 'it matches, but this call needs a person',
};

/** A verdict in words: the decision, then each rule up to the one that made it. */
export function explanation(rulebook: Rulebook, agent: string, tool: string, verdict: Verdict): string {
  const { decision, reason, errors, ask } = verdict;
  const lines = [`${decision.toUpperCase()}: ${reason}`, ''];
  if (errors) {
    const fields = errors.filter(({ path }) => path !== '/tool');
    lines.push(...fields.map(({ path, message }) => `  ${path} ${message}`), 'No rule is consulted.');
  } else if (verdict.overBudget) {
    lines.push('A budget denies it, whatever the rules say.');
  } else {
    for (const { rule, decision, outcome } of consulted(rulebook, agent, tool, verdict))
      lines.push(`  Rule ${rule} (${decision}) ${outcome}`);
    if (!verdict.rule && ask) lines.push('  No rule decides, so people are asked.');
    if (ask) {
      const people = askedBy(rulebook, verdict);
      const needs = decision === 'handoff' ? 'It is handed to' : `It needs approval from ${ask.quorum} of`;
      lines.push('', `${needs}: ${people.join(', ')}.`);
    }
    if (verdict.tool?.server) lines.push('', 'The MCP server’s own schema was not checked.');
    lines.push(
      '',
      'This leaves out what only a running server knows: controls, grants, recent denials, and what limits and budgets have used.',
    );
  }
  return lines.map((line) => visible(line)).join('\n');
}

/** The same for a program. */
export function explanationAsData(rulebook: Rulebook, agent: string, tool: string, verdict: Verdict) {
  const { decision, reason, rule, ask, errors = [] } = verdict;
  return {
    ...{ decision, reason, agent, tool },
    rule: rule?.name ?? rule?.number ?? null,
    approvers: askedBy(rulebook, verdict),
    quorum: ask?.quorum ?? null,
    errors,
    rules: verdict.errors ? [] : consulted(rulebook, agent, tool, verdict),
  };
}

/** Each rule up to the one that decides, with what came of it. */
function consulted(rulebook: Rulebook, agent: string, tool: string, { rule: decider, passed }: Verdict) {
  const naming = new Set(rulebook.rulesFor(agent, tool).map(({ number }) => number));
  const outcomeOf = (rule: RuleSettings, number: number): string => {
    const skipped = passed.find((entry) => entry.rule.number === number);
    if (skipped) return `is passed over: ${PASSED[skipped.why](skipped.rule)}`;
    if (number === decider?.number)
      return `decides: it covers this call${rule.when ? ` when ${rule.when}` : ''}`;
    if (naming.has(number)) return 'is passed over: after an allow rule, only an ask rule counts';
    return matchesAny(rule.tools, tool)
      ? `is for other agents: ${rule.agents?.join(', ')}`
      : `is for other tools: ${rule.tools.slice(0, MOST_TOOLS).join(', ')}${rule.tools.length > MOST_TOOLS ? ', …' : ''}`;
  };
  return rulebook.config.rules.slice(0, decider?.number).map((rule, index) => ({
    rule: rule.name ?? index + 1,
    decision: rule.decision,
    outcome: outcomeOf(rule, index + 1).replace(/\s+/g, ' '),
  }));
}

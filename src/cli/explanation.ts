import { visible } from '../audience/visible.ts';
import type { Rule, Rulebook } from '../config/rulebook.ts';
import { matchesAny } from '../policy/patterns.ts';
import type { Verdict } from '../rules/calls/judge.ts';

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
  } else {
    lines.push(...ruleLines(rulebook, agent, tool, verdict));
    if (ask) {
      const people = rulebook.directory.expand(ask.approvers).filter((person) => person !== ask.excluded);
      const needs = decision === 'handoff' ? 'It is handed to' : `It needs approval from ${ask.quorum} of`;
      lines.push('', `${needs}: ${people.join(', ')}.`);
    }
    if (verdict.tool?.server) lines.push('', 'The MCP server’s own schema was not checked.');
    lines.push(
      '',
      'This leaves out what only a running server knows: controls, grants, recent denials and used limits.',
    );
  }
  return lines.map((line) => visible(line)).join('\n');
}

function ruleLines(
  rulebook: Rulebook,
  agent: string,
  tool: string,
  { rule: decider, passed }: Verdict,
): string[] {
  const naming = new Set(rulebook.rulesFor(agent, tool).map(({ number }) => number));
  const lines = rulebook.config.rules.slice(0, decider?.number).map((rule, index) => {
    const number = index + 1;
    const say = (outcome: string) => `  Rule ${number} (${rule.decision}) ${outcome.replace(/\s+/g, ' ')}`;
    const skipped = passed.find((entry) => entry.rule.number === number);
    if (skipped) return say(`is passed over: ${PASSED[skipped.why](skipped.rule)}`);
    if (number === decider?.number)
      return say(`decides: it covers this call${rule.when ? ` when ${rule.when}` : ''}`);
    if (naming.has(number)) return say('is passed over: after an allow rule, only an ask rule counts');
    const others = matchesAny(rule.tools, tool)
      ? `agents: ${rule.agents?.join(', ')}`
      : `tools: ${rule.tools.join(', ')}`;
    return say(`is for other ${others}`);
  });
  return decider ? lines : [...lines, '  No rule decides, so people are asked.'];
}

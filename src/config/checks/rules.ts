import { parse } from '@marcbachmann/cel-js';
import { fieldsRead } from '../../policy/cel-tree.ts';
import { compileCondition, RULE_VARIABLES } from '../../policy/condition.ts';
import { matchesAny, matchesPattern } from '../../policy/patterns.ts';
import { REQUESTER } from '../agent-names.ts';
import type { Report } from '../errors.ts';
import type { Config } from '../schema/index.ts';
import type { RuleSettings } from '../schema/rules.ts';
import { suggestion } from '../suggest.ts';
import { headcount } from './people.ts';
import { checkCompiles, checkNames } from './references.ts';
import { overlaps, toolsReached } from './tool-names.ts';
import { checkArgument, checkLimit } from './tools.ts';

export function checkRules(config: Config, report: Report): void {
  for (const [index, rule] of config.rules.entries()) {
    const inRule: Report = (path, message) => report(['rules', index, ...path], message);
    const agents = Object.keys(config.agents);
    const unmatched = rule.agents?.filter((pattern) => !agents.some((name) => matchesPattern(pattern, name)));
    checkNames(config, inRule, ['agents'], 'agent', unmatched?.[0]);
    if (rule.agents?.length === 0) inRule(['agents'], 'names no agent; leave it out to cover all');
    checkName(rule, config.rules.slice(0, index), inRule);
    checkFitsDecision(rule, inRule);
    checkAgainstTools(config, rule, inRule);
    checkApprovers(config, rule, inRule);
    checkTimes(rule, inRule);
  }
}

function checkName({ name }: RuleSettings, earlier: RuleSettings[], report: Report): void {
  const typed = (text?: string) => text?.normalize().toLowerCase();
  if (name && earlier.some((other) => typed(other.name) === typed(name)))
    report(['name'], `an earlier rule is called "${name}" too; rename one`);
}

function checkFitsDecision(rule: RuleSettings, report: Report): void {
  if (rule.limit && rule.decision !== 'allow') report(['limit'], 'works only with decision: allow');
  if (rule.decision === 'ask') return;
  const { quorum, exclude_requester, escalate_to, escalate_after } = rule;
  for (const [key, used] of Object.entries({
    quorum: quorum > 1,
    exclude_requester,
    escalate_to,
    escalate_after,
  })) {
    if (used) report([key], 'works only with decision: ask');
  }
}

function checkAgainstTools(config: Config, rule: RuleSettings, report: Report): void {
  if (rule.tools.length === 0) report(['tools'], 'names no tool; write "*" to cover all');
  const reached = rule.tools.map((pattern, index) => {
    const { keys, served } = toolsReached(config, pattern);
    if (keys.length === 0 && !served) {
      report(
        ['tools', index],
        `no tool matches "${pattern}"${suggestion(pattern, Object.keys(config.tools))}`,
      );
    }
    return { keys, served };
  });
  // An MCP server's tools, and so their arguments, are known only once it runs.
  const tools = reached.some(({ served }) => served) ? [] : [...new Set(reached.flatMap(({ keys }) => keys))];

  const destructive = tools.length > 0 && tools.every((tool) => config.tools[tool]?.action === 'destructive');
  if (destructive && rule.decision === 'allow') {
    report(
      ['decision'],
      'a destructive tool always needs a person, so this rule could allow nothing; use ask',
    );
  }
  const { when, limit } = rule;
  // Text pasted from a Mac's file names looks the same as typed text, and never equals it.
  if (when && when.normalize().length < when.length)
    report(
      ['when'],
      'has a letter and its accent as two characters; type it again, or write the accent as an escape such as \\u0308',
    );
  if (when && checkCompiles(report, ['when'], () => compileCondition(when, RULE_VARIABLES))) {
    for (const field of fieldsRead(parse(when).ast, 'args'))
      checkArgument(config, report, ['when'], tools, field);
  }
  if (limit) checkLimit(config, report, ['limit'], tools, limit);
}

function checkApprovers(config: Config, rule: RuleSettings, report: Report): void {
  for (const key of ['approvers', 'escalate_to'] as const) {
    const names = rule[key];
    checkNames(config, report, [key], 'approver', names);
    if (names && headcount(config, names) === 0) report([key], 'names nobody');
  }
  const needed = rule.quorum + Number(rule.exclude_requester);
  if (needed === 1) return;
  const panels = rule.approvers
    ? [{ who: 'this rule', approvers: rule.approvers }]
    : agentPanels(config, rule);
  for (const { who, approvers } of panels) {
    const count = headcount(config, approvers);
    if (rule.exclude_requester && count === 1 && approvers.includes(REQUESTER)) {
      report(['exclude_requester'], `leaves nobody to answer, since ${who} asks only the requester`);
      continue;
    }
    if (count >= needed) continue;
    const less = rule.exclude_requester ? ', one of whom may be the requester' : '';
    const has = `${who} has ${count} ${count === 1 ? 'approver' : 'approvers'}${less}`;
    report(
      [rule.quorum > 1 ? 'quorum' : 'exclude_requester'],
      `a quorum of ${rule.quorum} cannot be reached: ${has}`,
    );
  }
}

/** The approvers of each agent whose calls the rule can decide. */
function agentPanels(config: Config, rule: RuleSettings): { who: string; approvers: string[] }[] {
  return Object.entries(config.agents)
    .filter(([name]) => matchesAny(rule.agents ?? ['*'], name))
    .filter(([, agent]) =>
      agent.allowed_tools.some((allowed) => rule.tools.some((tool) => overlaps(allowed, tool))),
    )
    .map(([name, { approvers }]) => ({ who: `the agent ${name}`, approvers }));
}

function checkTimes(rule: RuleSettings, report: Report): void {
  if (rule.escalate_to && !rule.escalate_after) report(['escalate_to'], 'needs escalate_after too');
  if (rule.escalate_after && !rule.escalate_to) report(['escalate_after'], 'needs escalate_to too');
  for (const key of ['remind_after', 'escalate_after'] as const) {
    const wait = rule[key];
    if (typeof wait === 'number' && wait >= rule.expires_in) report([key], 'must be shorter than expires_in');
  }
}

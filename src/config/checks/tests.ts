import type { Report } from '../errors.ts';
import type { Config } from '../schema/index.ts';
import { suggestion } from '../suggest.ts';
import { checkNames } from './references.ts';

/** Only what a test names. `rules/policy/tests.ts` runs it. */
export function checkTests(config: Config, report: Report): void {
  const ruleNames = config.rules.flatMap(({ name }) => name ?? []);
  for (const [index, test] of (config.tests ?? []).entries()) {
    const at = (key: string) => ['tests', index, key];
    const { agent, rule, approvers, expect } = test;
    checkNames(config, report, at('agent'), 'agent', agent);
    if (!agent && Object.keys(config.agents).length !== 1) report(at('agent'), 'is required');
    checkNames(config, report, at('requester'), 'person', test.requester);
    checkNames(config, report, at('approvers'), 'person or group', approvers);
    if (approvers && (expect === 'allow' || expect === 'deny'))
      report(at('approvers'), 'works only with expect: ask or handoff');
    if (typeof rule === 'string' && !ruleNames.includes(rule) && !config.rules[Number(rule) - 1])
      report(at('rule'), `no rule is called "${rule}"${suggestion(rule, ruleNames)}`);
  }
}

import type { Report } from '../../config/errors.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import type { Config } from '../../config/schema/index.ts';
import { DEFAULT_TEST_TIME, type PolicyTest } from '../../config/schema/tests.ts';
import type { Verdict } from '../calls/judge.ts';
import { askedBy, judgeImagined, rulebookOf, takingAnything } from './imagined.ts';

/** Reports each test that fails. The config has passed every other check. */
export function runTests(config: Config, report: Report): void {
  const { tests = [] } = config;
  if (tests.length === 0) return;
  const rulebook = rulebookOf(config, tests.map(takingAnything));
  for (const [index, test] of tests.entries()) {
    const failure = failureOf(rulebook, test);
    if (failure) report(['tests', index], `${test.name ? `"${test.name}" ` : ''}fails: ${failure}`);
  }
}

function failureOf(rulebook: Rulebook, test: PolicyTest): string | undefined {
  const { agent = rulebook.agentNames()[0] ?? '', tool, expect, rule, at = DEFAULT_TEST_TIME } = test;
  const verdict = judgeImagined(rulebook, { ...test, agent, now: Date.parse(at) });
  if (verdict.decision !== expect) return `${tool} should get ${expect}, but ${decided(verdict)}`;
  if (rule !== undefined && ![verdict.rule?.id, String(verdict.rule?.number)].includes(String(rule)))
    return `rule ${rule} should decide ${tool}, but ${decided(verdict)}`;
  if (!test.approvers) return undefined;
  const wanted = rulebook.directory.expand(test.approvers).sort().join(', ');
  const asked = askedBy(rulebook, verdict).sort().join(', ');
  if (wanted === asked) return undefined;
  return `${tool} should go to ${wanted}, but ${decided(verdict)}, and it goes to ${asked || 'nobody'}`;
}

function decided({ decision, rule, reason, errors = [] }: Verdict): string {
  const fields = errors.flatMap(({ path, message }) => (path === '/tool' ? [] : `${path} ${message}`));
  const why = [reason, ...fields].join('; ');
  if (!rule) return `it gets ${decision} (${why})`;
  const says = `rule ${rule.id} says ${decision}`;
  return why.startsWith(says) ? why : `${says}: ${why}`;
}

import type { Report } from '../errors.ts';
import type { Config } from '../schema/index.ts';
import { checkAgents } from './agents.ts';
import { checkHttp } from './http.ts';
import { checkMcp } from './mcp.ts';
import { checkPeople } from './people.ts';
import { checkRules } from './rules.ts';
import { checkTests } from './tests.ts';
import { checkTools } from './tools.ts';
import { checkTriggers } from './triggers.ts';

const CHECKS = [
  checkPeople,
  checkAgents,
  checkTools,
  checkRules,
  checkHttp,
  checkMcp,
  checkTriggers,
  checkTests,
];

/** What no single value can show: whether the parts of a config fit together. */
export function crossCheck(config: Config, report: Report): void {
  for (const check of CHECKS) check(config, report);
}

import { parse } from '@marcbachmann/cel-js';
import { pathsTestedByPrefix } from '../../policy/cel-tree.ts';
import { contradictionIn, implies } from '../../policy/comparisons.ts';
import { matchesAny } from '../../policy/patterns.ts';
import { valueAt } from '../../policy/pointer.ts';
import { idOfRule } from '../rulebook.ts';
import type { Config } from '../schema/index.ts';
import type { RuleSettings } from '../schema/rules.ts';
import { ORIGINS } from '../schema/tests.ts';
import { suggestion } from '../suggest.ts';
import { overlaps, toolsReached } from './tool-names.ts';

/** What is allowed in a config, but is probably not what its writer meant. */
export function adviceOn(config: Config): string[] {
  const unknownTools = Object.entries(config.agents).flatMap(([name, agent]) =>
    agent.allowed_tools.flatMap((pattern) => {
      const { keys, served } = toolsReached(config, pattern);
      if (keys.length > 0 || served || pattern.startsWith('signoff.')) return [];
      const help = suggestion(pattern, Object.keys(config.tools));
      return `${name} may call "${pattern}", but no tool matches it, so such calls are denied${help || '.'}`;
    }),
  );
  const idleRules = config.rules.flatMap((rule, index) => {
    const why = whyIdle(config, rule, config.rules.slice(0, index));
    return why ? `Rule ${idOfRule(rule, index)} ${why}.` : [];
  });
  const prefixTests = config.rules.flatMap((rule, index) =>
    (rule.when ? pathsTestedByPrefix(parse(rule.when).ast) : []).map(({ path, prefix }) => {
      const folder = prefix.replace(/(?<=.)[\\/]$/, '') || 'FOLDER';
      return `Rule ${idOfRule(rule, index)} tests ${path} with startsWith, which a path with .. gets past. Write ${path}.inside(${JSON.stringify(folder)}).`;
    }),
  );
  return [...unknownTools, ...prefixTests, ...idleRules];
}

function whyIdle(config: Config, rule: RuleSettings, earlier: RuleSettings[]): string | undefined {
  const place = earlier.findIndex((other) => shadows(config, other, rule));
  const first = earlier[place];
  if (first) return `never decides: rule ${idOfRule(first, place)} matches all its calls first`;
  const isCalled = Object.entries(config.agents).some(
    ([name, { allowed_tools }]) =>
      matchesAny(rule.agents ?? ['*'], name) &&
      allowed_tools.some((allowed) => rule.tools.some((tool) => overlaps(allowed, tool))),
  );
  if (!isCalled) return 'can never match: no agent that it covers has its tools in allowed_tools';
  const field = rule.when && contradictionIn(rule.when, (name) => valuesOf(config, rule, name));
  if (field === 'false') return 'can never match: its condition is always false';
  return field && `can never match: no value that ${field} can have makes its condition true`;
}

function valuesOf(config: Config, rule: RuleSettings, field: string): unknown[] | undefined {
  if (field === 'task.origin') return [...ORIGINS, 'none'];
  if (field === 'agent') return Object.keys(config.agents);
  const [variable, ...steps] = field.split('.');
  const reached = rule.tools.map((pattern) => toolsReached(config, pattern));
  if (variable !== 'args' || reached.some(({ served }) => served)) return undefined;
  const pointer = `${steps.map((step) => `/properties/${step}`).join('')}/enum`;
  const lists = reached
    .flatMap(({ keys }) => keys)
    .map((tool) => valueAt(config.tools[tool]?.schema, pointer));
  return lists.length > 0 && lists.every(Array.isArray) ? lists.flat() : undefined;
}

function shadows(config: Config, earlier: RuleSettings, rule: RuleSettings): boolean {
  if (earlier.limit) return false;
  const covers = (wide = ['*'], narrow = ['*']) => narrow.every((name) => matchesAny(wide, name));
  if (!covers(earlier.tools, rule.tools) || !covers(earlier.agents, rule.agents)) return false;
  if (earlier.when && !(rule.when && implies(rule.when, earlier.when))) return false;
  // No rule allows a destructive call, so a later one still says whom to ask.
  const tools = rule.tools.flatMap((pattern) => toolsReached(config, pattern).keys);
  const destructive = tools.some((tool) => config.tools[tool]?.action === 'destructive');
  return !(destructive && earlier.decision === 'allow' && rule.decision === 'ask');
}

import { matchesAny } from '../../policy/patterns.ts';
import type { Config } from '../schema/index.ts';
import type { RuleSettings } from '../schema/rules.ts';
import { suggestion } from '../suggest.ts';
import { toolsReached } from './tool-names.ts';

/** What is allowed in a config, but is probably not what its writer meant. */
export function adviceOn(config: Config): string[] {
  const unknownTools = Object.entries(config.agents).flatMap(([name, agent]) =>
    agent.allowed_tools.flatMap((pattern) => {
      const { keys, served } = toolsReached(config, pattern);
      if (keys.length > 0 || served) return [];
      const help = suggestion(pattern, Object.keys(config.tools));
      return `${name} may call "${pattern}", but no tool matches it, so such calls are denied${help || '.'}`;
    }),
  );
  const unreachedRules = config.rules.flatMap((rule, index) => {
    const earlier = config.rules.slice(0, index).findIndex((other) => shadows(config, other, rule));
    return earlier === -1
      ? []
      : `Rule ${index + 1} never decides: rule ${earlier + 1} matches all its calls first.`;
  });
  return [...unknownTools, ...unreachedRules];
}

function shadows(config: Config, earlier: RuleSettings, rule: RuleSettings): boolean {
  if (earlier.when || earlier.limit) return false;
  const covers = (wide = ['*'], narrow = ['*']) => narrow.every((name) => matchesAny(wide, name));
  if (!covers(earlier.tools, rule.tools) || !covers(earlier.agents, rule.agents)) return false;
  // No rule allows a destructive call, so a later one still says whom to ask.
  const tools = rule.tools.flatMap((pattern) => toolsReached(config, pattern).keys);
  const destructive = tools.some((tool) => config.tools[tool]?.action === 'destructive');
  return !(destructive && earlier.decision === 'allow' && rule.decision === 'ask');
}

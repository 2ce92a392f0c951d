import { matchesPattern } from '../../policy/patterns.ts';
import { ASK_TOOL } from '../../wire/questions.ts';
import type { Config } from '../schema/index.ts';

const OWN_TOOLS = [ASK_TOOL, 'signoff.schedule'];

/** Whether some tool name matches both patterns. */
export function overlaps(one: string, other: string): boolean {
  if (!one.includes('*')) return matchesPattern(other, one);
  if (!other.includes('*')) return matchesPattern(one, other);
  const head = (pattern: string) => pattern.slice(0, pattern.indexOf('*'));
  const tail = (pattern: string) => pattern.slice(pattern.lastIndexOf('*') + 1);
  return (
    (head(one).startsWith(head(other)) || head(other).startsWith(head(one))) &&
    (tail(one).endsWith(tail(other)) || tail(other).endsWith(tail(one)))
  );
}

/**
 * The keys under `tools:` that a name or pattern can reach. `served` says that it can also reach tools
 * that the config does not spell out: an MCP server's, or Signoff's own.
 */
export function toolsReached(config: Config, pattern: string): { keys: string[]; served: boolean } {
  if (!pattern.includes('*') && Object.hasOwn(config.tools, pattern))
    return { keys: [pattern], served: false };
  return {
    keys: Object.keys(config.tools).filter((key) => overlaps(pattern, key)),
    served:
      (pattern.startsWith('signoff.') && OWN_TOOLS.some((name) => matchesPattern(pattern, name))) ||
      Object.keys(config.mcp_servers).some((server) => overlaps(pattern, `${server}.*`)),
  };
}

import { hash } from 'node:crypto';
import { ASK_TOOL } from '../wire/questions.ts';
import type { Tool } from './catalog.ts';
import type { Rulebook } from './rulebook.ts';

/** Model APIs take 64 characters, and a host may put `mcp__signoff__` in front. */
const LONGEST_NAME = 50;
const SUFFIX_LENGTH = 8;

export const isServed = (tool: Tool | undefined): boolean =>
  Boolean(tool?.server ?? tool?.http) || tool?.name === ASK_TOOL;

const served = new WeakMap<Rulebook, Map<string, Tool>>();

/** By the name under which each is listed: model APIs take only letters, digits, `_` and `-`. */
export function servedTools(rulebook: Rulebook): Map<string, Tool> {
  let tools = served.get(rulebook);
  if (tools) return tools;
  const all = rulebook.tools.all().filter((tool) => isServed(tool) && !tool.name.includes('*'));
  const plain = (name: string) => name.replace(/[^\w-]/g, '_');
  const uses = new Map<string, number>();
  for (const { name } of all) uses.set(plain(name), (uses.get(plain(name)) ?? 0) + 1);
  const listedName = (name: string) => {
    const wanted = plain(name);
    if (wanted.length <= LONGEST_NAME && (wanted === name || uses.get(wanted) === 1)) return wanted;
    const suffix = hash('sha256', name).slice(0, SUFFIX_LENGTH);
    return `${wanted.slice(0, LONGEST_NAME - SUFFIX_LENGTH - 1)}_${suffix}`;
  };
  tools = new Map(all.map((tool) => [listedName(tool.name), tool]));
  served.set(rulebook, tools);
  return tools;
}

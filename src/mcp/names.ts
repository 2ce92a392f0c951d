import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import type { Tool } from '../config/catalog.ts';
import type { Rulebook } from '../config/rulebook.ts';
import { servedTools } from '../config/served-tools.ts';
import { matchesAny } from '../policy/patterns.ts';
import { isObject } from '../policy/subschemas.ts';

export const mayCall = (rulebook: Rulebook, agent: string, tool: string): boolean =>
  matchesAny(rulebook.agent(agent)?.allowed_tools ?? [], tool);

export function listFor(rulebook: Rulebook, agent: string): ListedTool[] {
  return [...servedTools(rulebook)]
    .filter(([, tool]) => mayCall(rulebook, agent, tool.name))
    .map(([name, tool]) => ({
      name,
      title: tool.name,
      description: tool.description ?? tool.effect,
      inputSchema: inputSchemaOf(tool),
      annotations: tool.server
        ? tool.annotations
        : { readOnlyHint: tool.action === 'read', destructiveHint: tool.action === 'destructive' },
    }));
}

/** Clients refuse the whole list over one schema that has no `type`, or has `true` for a property. */
function inputSchemaOf({ argsSchema }: Tool): ListedTool['inputSchema'] {
  const spelledOut = (schema: unknown) => (isObject(schema) ? schema : schema ? {} : { not: {} });
  const properties = Object.entries(argsSchema.properties ?? {}).map(([key, one]) => [key, spelledOut(one)]);
  return { ...argsSchema, type: 'object', properties: Object.fromEntries(properties) };
}

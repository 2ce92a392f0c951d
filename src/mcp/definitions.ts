import { type Client, isSpecType } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { visible } from '../audience/visible.ts';
import type { ProvidedTool } from '../config/catalog.ts';
import type { Config } from '../config/schema/index.ts';
import { toolPattern } from '../config/schema/primitives.ts';
import { suggestion } from '../config/suggest.ts';
import { valueAt } from '../policy/pointer.ts';
import { compileSchema } from '../policy/schema.ts';
import { modernised, relaxed } from '../policy/server-schema.ts';
import { carried } from '../runner/storable.ts';

const MOST_PAGES = 100;
const LONGEST_DEFINITION = 256 * 1024;
const LIST_MS = 10_000;

/** The SDK's own schema would refuse every tool over one that is malformed. */
const page = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

/** Servers in other languages write null for what is absent, and some give a tool with no arguments no schema. */
const definition = z.object({
  name: z.string().min(1),
  description: z.string().optional().catch(undefined),
  inputSchema: z.record(z.string(), z.unknown()).nullish(),
  annotations: z.unknown().optional(),
});

export interface Definitions {
  tools: ProvidedTool[];
  /** A sentence for each tool that was left out. */
  unusable: string[];
}

export async function readDefinitions(client: Client, server: string): Promise<Definitions> {
  const tools = new Map<string, ProvidedTool>();
  const unusable: string[] = [];
  if (!client.getServerCapabilities()?.tools) return { tools: [], unusable };
  let cursor: string | undefined;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const listed = await client.request({ method: 'tools/list', params: { cursor } }, page, {
      timeout: LIST_MS,
    });
    for (const entry of listed.tools) {
      try {
        const tool = definitionOf(entry, server);
        const earlier = tools.get(tool.name);
        // A name that needed no change is never taken over by one that did.
        const [kept, clashing] = earlier && tool.nameAtServer ? [earlier, tool] : [tool, earlier];
        tools.set(tool.name, kept);
        if (clashing && clashing.nameAtServer !== kept.nameAtServer)
          unusable.push(
            `${quote(clashing.nameAtServer)} of ${server} is left out: another tool is ${tool.name}.`,
          );
      } catch (error) {
        unusable.push((error as Error).message);
      }
    }
    cursor = listed.nextCursor ?? undefined;
    if (!cursor) break;
  }
  if (cursor) unusable.push(`The list of tools goes on past ${MOST_PAGES} pages.`);
  return { tools: [...tools.values()].sort((one, other) => (one.name < other.name ? -1 : 1)), unusable };
}

const quote = (name: unknown): string => `The tool "${visible(String(name).slice(0, 80))}"`;

function definitionOf(entry: unknown, server: string): ProvidedTool {
  const refuse = (why: string) =>
    new Error(`${quote(valueAt(entry, '/name'))} of ${server} is left out: ${why}.`);
  const { data, error } = definition.safeParse(entry);
  if (!data) throw refuse(`its ${error.issues[0]?.path.join() || 'definition'} is missing or malformed`);
  const plain = data.name.replace(/[\s,*\p{C}]/gu, '_');
  const name = `${server}.${plain}`;
  if (!toolPattern.safeParse(name).success) throw refuse('its name is too long');
  const schema = data.inputSchema ?? {};
  if (![schema.type ?? 'object'].flat().includes('object'))
    throw refuse('its inputSchema is not of an object');
  const tool: ProvidedTool = {
    name,
    ...(plain !== data.name && { nameAtServer: data.name }),
    server,
    schema,
    ...(carried({
      description: data.description,
      annotations: isSpecType.ToolAnnotations(data.annotations) ? data.annotations : undefined,
    }) as Pick<ProvidedTool, 'description' | 'annotations'>),
  };
  if (JSON.stringify(tool).length > LONGEST_DEFINITION)
    throw refuse(`its definition is longer than ${LONGEST_DEFINITION} characters`);
  try {
    compileSchema(relaxed(modernised(schema)), name);
  } catch (cause) {
    throw refuse((cause as Error).message.replace(`The schema of ${name}`, 'its schema'));
  }
  return tool;
}

/** A misspelt name in a rule that denies would let the real tool through to the next rule. */
export function misnamed(config: Config, server: string, tools: ProvidedTool[]): string[] {
  const served = tools.map(({ name }) => name);
  const written = new Set([
    ...Object.keys(config.tools),
    ...config.rules.flatMap(({ tools }) => tools),
    ...(config.tests ?? []).map(({ tool }) => tool),
    ...Object.values(config.agents).flatMap(({ allowed_tools }) => allowed_tools),
  ]);
  return [...written]
    .filter((name) => name.startsWith(`${server}.`) && !name.includes('*'))
    .filter((name) => !served.includes(name) && !config.tools[name]?.schema)
    .map((name) => `The config names ${name}, which ${server} does not serve${suggestion(name, served)}`);
}

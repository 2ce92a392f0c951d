import { type Client, isSpecType } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { ProvidedTool } from '../config/catalog.ts';
import { toolPattern } from '../config/schema/primitives.ts';
import { compileSchema } from '../policy/schema.ts';
import { checkExact } from '../wire/json.ts';

const MOST_PAGES = 100;
const LONGEST_DEFINITION = 256 * 1024;
const LIST_MS = 10_000;

/** The SDK's own schema would refuse every tool over one that is malformed. */
const page = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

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
        tools.set(tool.name, tool);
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

function definitionOf(entry: unknown, server: string): ProvidedTool {
  const named = z.object({ name: z.string().min(1) }).safeParse(entry);
  const name = `${server}.${named.data?.name}`;
  if (!named.success || !toolPattern.safeParse(name).success || name.includes('*'))
    throw new Error('A tool’s name is missing or too long, or holds a space, a comma or a *.');
  if (!isSpecType.Tool(entry))
    throw new Error(`The definition of ${name} is not valid MCP; its inputSchema needs type: object.`);
  const { inputSchema: schema, description, annotations } = entry;
  const tool = { name, server, schema, description, annotations };
  try {
    checkExact([description, annotations]);
  } catch (error) {
    throw new Error(`The definition of ${name} cannot be stored. ${(error as Error).message}`);
  }
  if (JSON.stringify(tool).length > LONGEST_DEFINITION)
    throw new Error(`The definition of ${name} is longer than ${LONGEST_DEFINITION} characters.`);
  compileSchema(schema, name);
  return tool;
}

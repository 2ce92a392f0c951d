import { digestOf } from '../policy/digest.ts';
import { withLongIntegers } from '../policy/long-integers.ts';
import { matchesPattern } from '../policy/patterns.ts';
import { argsSchemaOf, compileSchema, type FieldError } from '../policy/schema.ts';
import { modernised, relaxed } from '../policy/server-schema.ts';
import { ASK_TOOL } from '../wire/questions.ts';
import type { Config } from './schema/index.ts';
import type { Limit } from './schema/limits.ts';
import { type ToolSettings, tool as toolSettings } from './schema/tools.ts';

type Schema = Record<string, unknown>;

/** A tool that the config does not spell out: an MCP server's, or one of Signoff's own. */
export interface ProvidedTool {
  name: string;
  schema: Schema;
  /** The MCP server that runs it. */
  server?: string;
  /** What the server calls it, where that is no name for a config: one with a space, say. */
  nameAtServer?: string;
  /** What its provider says of it. Shown, never trusted. */
  description?: string;
  annotations?: Record<string, unknown>;
  /** Signoff's own tools only: the card's sentence and fields, and that no rule or grant may allow it. */
  effect?: string;
  show?: ToolSettings['show'];
  alwaysAsks?: boolean;
}

export interface Tool extends ToolSettings, Omit<ProvidedTool, 'schema' | 'effect' | 'show'> {
  /** The entry's name, which may be a pattern. Only this is config text; a call's `tool` is the agent's. */
  name: string;
  schema: Schema;
  readonly argsSchema: Schema;
  schemaDigest: string;
  /** Covers all that decides what running it does, and nothing else, so an unrelated edit voids nothing. */
  digest: string;
  runBy: 'agent' | 'signoff';
  /** All the tools of one entry share it, and so its key. */
  budget?: (Limit & { key: string }) | undefined;
  check(args: Record<string, unknown>): FieldError[];
}

type Entry = ToolSettings & Pick<Tool, 'budget'>;

export const BUDGET_PREFIX = 'budget-';

/** Stays the same while the budget counts the same things, so a new `max` resets nothing. */
export const keyOfBudget = (entry: string, { sum, per, by }: Limit): string =>
  BUDGET_PREFIX + digestOf([entry, sum ?? null, per, by ?? null]).slice(0, 32);

function entryOf(name: string, settings: ToolSettings): Entry {
  const { budget } = settings;
  return { ...settings, budget: budget && { ...budget, key: keyOfBudget(name, budget) } };
}

const DEFAULTS = entryOf('', toolSettings.parse({}));
/** A question changes nothing, and no entry in the config makes it anything else. */
const OF_QUESTIONS = entryOf('', toolSettings.parse({ action: 'read' }));

/** Every tool that has a schema. An exact entry wins over a pattern, and patterns go in their order. */
export class Catalog {
  readonly #tools = new Map<string, Tool>();
  readonly #patterns: Tool[];

  constructor(config: Config, provided: ProvidedTool[]) {
    const entries = new Map(Object.entries(config.tools).map(([name, tool]) => [name, entryOf(name, tool)]));
    const patterns = [...entries].filter(([name]) => name.includes('*'));
    for (const [name, settings] of entries) {
      if (settings.schema)
        this.#tools.set(name, define(config, settings, { name, schema: settings.schema }, false));
    }
    for (const tool of provided) {
      const settings =
        (tool.name === ASK_TOOL ? OF_QUESTIONS : undefined) ??
        entries.get(tool.name) ??
        patterns.find(([pattern]) => matchesPattern(pattern, tool.name))?.[1] ??
        DEFAULTS;
      this.#tools.set(tool.name, define(config, settings, tool, true));
    }
    this.#patterns = this.all().filter(({ name }) => name.includes('*'));
  }

  find(name: string): Tool | undefined {
    return this.#tools.get(name) ?? this.#patterns.find((tool) => matchesPattern(tool.name, name));
  }

  all(): Tool[] {
    return [...this.#tools.values()];
  }
}

function define(config: Config, settings: Entry, source: ProvidedTool, provided: boolean): Tool {
  const { name, nameAtServer, description, annotations } = source;
  const server = source.server === undefined ? undefined : config.mcp_servers[source.server];
  const schema = settings.schema ?? source.schema;
  const effect = settings.effect ?? source.effect;
  const credential = server ? server.credential : settings.credential;
  const { action, resource, http, precondition } = settings;
  const does = {
    name,
    nameAtServer,
    action,
    effect,
    resource,
    credential,
    http,
    precondition,
    server,
    description,
    annotations,
  };
  const isServers = server !== undefined && !settings.schema;
  let argsSchema: Schema | undefined;
  let check: Tool['check'] | undefined;
  const readArgsSchema = () => (argsSchema ??= isServers ? modernised(schema) : argsSchemaOf(schema, name));
  return {
    ...settings,
    ...source,
    schema,
    effect,
    credential,
    get argsSchema() {
      return readArgsSchema();
    },
    schemaDigest: digestOf(schema),
    digest: digestOf({ ...does, schemas: [schema, source.schema] }),
    runBy: provided || http ? 'signoff' : 'agent',
    check(args) {
      check ??= compileSchema(isServers ? relaxed(readArgsSchema()) : schema, name);
      // Only where Signoff sends the call can it write the digits as the number that they are checked as.
      return check(server || http ? withLongIntegers(readArgsSchema(), args, Number) : args);
    },
  };
}

import { parseArgs } from 'node:util';
import { ConfigError } from '../config/errors.ts';
import { loadConfig } from '../config/load.ts';
import { NOTHING_LEARNED, Rulebook } from '../config/rulebook.ts';
import type { Config } from '../config/schema/index.ts';
import { loadEnv, readSettings } from '../config/settings.ts';
import { suggestion } from '../config/suggest.ts';
import { readText } from '../config/text-file.ts';
import { parseYaml, type YamlFile } from '../config/yaml-file.ts';
import { fingerprintOf, judge } from '../rules/calls/judge.ts';
import { type Facts, factsWithoutHistory } from '../rules/facts.ts';
import { create } from '../rules/tasks/create.ts';
import { submitRequest } from '../wire/calls.ts';
import { checkExact } from '../wire/json.ts';
import { explanation } from './explanation.ts';

const USAGE = `Usage: signoff explain CALL.json [options]

Says which rule decides a call, and why. CALL.json holds {"tool": "…", "args": {…}}. Nothing is stored or sent.

  --config FILE       Default: SIGNOFF_CONFIG, or signoff.yaml
  --agent NAME        Default: the call's dot_id, or the only agent
  --at TIME           The value of now, such as 2027-03-01T09:00:00Z
  --origin ORIGIN     Puts the call in a task begun by chat, agent, schedule or event
  --requester PERSON, --trigger NAME, --environment NAME
                      The same fields of that task`;

const TEXT = { type: 'string' } as const;
const OPTIONS = {
  ...{ config: TEXT, agent: TEXT, at: TEXT, origin: TEXT, requester: TEXT, trigger: TEXT, environment: TEXT },
  help: { type: 'boolean', short: 'h' },
} as const;
type Options = Partial<Record<Exclude<keyof typeof OPTIONS, 'help'>, string>>;

const ORIGINS = ['chat', 'agent', 'schedule', 'event'] as const;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [file, ...others] = positionals;
  if (values.help || !file || others.length > 0) {
    console.log(USAGE);
    return values.help ? 0 : 2;
  }
  const env = loadEnv('.');
  const { config } = loadConfig(values.config ?? readSettings(env).configPath, env);
  const call = readCall(file);
  const agent = agentOf(config, values.agent ?? call.dot_id);

  // Only a running MCP server can say what its tools take, so here such a tool takes anything.
  const server = Object.keys(config.mcp_servers).find((name) => call.tool.startsWith(`${name}.`));
  const tools = server ? { [server]: [{ name: call.tool, server, schema: {} }] } : undefined;
  const rulebook = new Rulebook(config, 0, { ...NOTHING_LEARNED, ...(tools && { tools }) });

  const facts = factsFor(rulebook, agent, values, call.task_id);
  const verdict = judge(facts, { ...call, fingerprint: fingerprintOf(agent, call) });
  console.log(explanation(rulebook, agent, call.tool, verdict));
  return 0;
}

function readCall(file: string) {
  let written: YamlFile;
  try {
    written = parseYaml(readText(file), file, { json: true });
    checkExact(written.value);
  } catch (error) {
    throw error instanceof ConfigError ? error : new ConfigError([`${file}: ${(error as Error).message}`]);
  }
  const { data, error } = submitRequest.partial({ call_id: true }).safeParse(written.value);
  if (data) return data;
  const slips = error.issues.map((issue) => {
    const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return `${written.locate(path)} ${[...issue.path, issue.message].join(': ')}`;
  });
  throw new ConfigError([`${file}: is not a call such as {"tool": "…", "args": {…}}`, ...slips]);
}

function agentOf(config: Config, name: string | undefined): string {
  const agents = Object.keys(config.agents);
  const agent = name ?? (agents.length === 1 ? agents[0] : undefined);
  if (agent !== undefined && agents.includes(agent)) return agent;
  const problem = name ? `No agent is called "${name}"` : 'Say whose call it is, with --agent NAME';
  throw new ConfigError([`${problem}${suggestion(name ?? '', agents)}`]);
}

function factsFor(rulebook: Rulebook, agent: string, options: Options, taskId: string | undefined): Facts {
  const now = options.at === undefined ? Date.now() : Date.parse(options.at);
  if (Number.isNaN(now) || !/^\d{4}-.*(Z|[+-]\d\d:\d\d)$|^$/.test(options.at ?? '')) {
    throw new ConfigError(['--at takes a time with its zone, such as 2027-03-01T09:00:00Z']);
  }

  const facts = factsWithoutHistory(rulebook, agent, now);
  const { requester, trigger, environment } = options;
  if (!options.origin && !requester && !trigger && !environment && !taskId) return facts;
  const wanted = options.origin ?? (requester ? 'chat' : trigger ? 'schedule' : 'agent');
  const origin = ORIGINS.find((known) => known === wanted);
  if (!origin) throw new ConfigError([`--origin cannot be "${wanted}"${suggestion(wanted, ORIGINS)}`]);
  const { task } = create(facts.agentState, now, {
    ref: 'sample',
    request: { task_id: taskId ?? 'sample', outcome: 'A sample task', environment },
    origin,
    actor: requester ?? rulebook.agent(agent)?.owner ?? agent,
    trigger: trigger ? { name: trigger, slot: '' } : undefined,
  });
  return { ...facts, task };
}

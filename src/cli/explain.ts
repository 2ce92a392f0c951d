import { parseArgs } from 'node:util';
import { ConfigError } from '../config/errors.ts';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema/index.ts';
import { ORIGINS } from '../config/schema/tests.ts';
import { configPathIn, loadEnv } from '../config/settings.ts';
import { suggestion } from '../config/suggest.ts';
import { readText } from '../config/text-file.ts';
import { parseYaml, type YamlFile } from '../config/yaml-file.ts';
import { type ImaginedCall, judgeImagined, rulebookOf, takingAnything } from '../rules/policy/imagined.ts';
import { submitRequest } from '../wire/calls.ts';
import { checkExact } from '../wire/json.ts';
import { explanation, explanationAsData } from './explanation.ts';

const USAGE = `Usage: signoff explain CALL.json [options]

Says which rule decides a call, and why. CALL.json holds {"tool": "…", "args": {…}}. Nothing is stored or sent,
and no key is needed.

  --config FILE       Default: SIGNOFF_CONFIG, or signoff.yaml
  --agent NAME        Default: the call's dot_id, or the only agent
  --at TIME           The value of now, such as 2027-03-01T09:00:00Z
  --origin ORIGIN     Puts the call in a task begun by chat, agent, schedule, event or session
  --requester PERSON, --trigger NAME, --environment NAME
                      The same fields of that task
  --folder PATH       Puts the call in a coding session that began there
  --host NAME         Puts it in a session of that coding agent, such as Codex
  --json              For a program to read`;

const TEXT = { type: 'string' } as const;
const OPTIONS = {
  ...{ config: TEXT, agent: TEXT, at: TEXT, origin: TEXT, requester: TEXT, trigger: TEXT, environment: TEXT },
  folder: TEXT,
  host: TEXT,
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [file, ...others] = positionals;
  if (values.help || !file || others.length > 0) {
    console.log(USAGE);
    return values.help ? 0 : 2;
  }
  const env = loadEnv('.');
  // Its tests are not run, since this is the way to see why one fails.
  const { config } = loadConfig(values.config ?? configPathIn(env), env, { withoutSecrets: true });
  const { tool, args: given, dot_id, task_id: taskId } = readCall(file);
  const { requester, trigger, environment, folder, host } = values;
  const call: ImaginedCall = {
    ...{ tool, args: given, taskId, requester, trigger, environment, folder, host },
    agent: agentOf(config, values.agent ?? dot_id),
    now: timeOf(values.at),
    origin: originOf(values.origin),
  };
  const rulebook = rulebookOf(config, [takingAnything(call)]);
  const verdict = judgeImagined(rulebook, call);
  const explained = [rulebook, call.agent, tool, verdict] as const;
  console.log(
    values.json ? JSON.stringify(explanationAsData(...explained), null, 2) : explanation(...explained),
  );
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
  if (agent !== undefined && rulebookOf(config).agent(agent)) return agent;
  const problem = name ? `No agent is called "${name}"` : 'Say whose call it is, with --agent NAME';
  throw new ConfigError([`${problem}${suggestion(name ?? '', agents)}`]);
}

function timeOf(at: string | undefined): number {
  const now = at === undefined ? Date.now() : Date.parse(at);
  if (!Number.isNaN(now) && /^\d{4}-.*(Z|[+-]\d\d:\d\d)$|^$/.test(at ?? '')) return now;
  throw new ConfigError(['--at takes a time with its zone, such as 2027-03-01T09:00:00Z']);
}

function originOf(wanted: string | undefined): ImaginedCall['origin'] {
  const origin = ORIGINS.find((known) => known === wanted);
  if (origin || !wanted) return origin;
  throw new ConfigError([`--origin cannot be "${wanted}"${suggestion(wanted, ORIGINS)}`]);
}

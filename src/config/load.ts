import { dirname, resolve } from 'node:path';
import { isObject } from '../policy/subschemas.ts';
import { crossCheck } from './checks/index.ts';
import { ConfigError, type Path, type Report } from './errors.ts';
import { type Env, expand, variablesIn } from './expand.ts';
import { isDeferred, mapStrings, typesAt } from './outline.ts';
import { keysOf } from './schema/agents.ts';
import type { Config } from './schema/index.ts';
import { hashKey, Secrets, secretsOf } from './secrets.ts';
import { secretSettings } from './settings.ts';
import { parseShape } from './shape.ts';
import { readText } from './text-file.ts';
import { parseYaml, type YamlFile } from './yaml-file.ts';

export type { Env };

export interface LoadOptions {
  /** Keys and secrets may be unset, as in CI. Such a config can judge calls, but must not be served. */
  withoutSecrets?: boolean | undefined;
  /** Runs once nothing else is wrong. */
  lastCheck?(config: Config, report: Report): void;
}

export interface Loaded {
  /** Plain JSON, which holds none of the `secrets`. */
  config: Config;
  secrets: string[];
  /** The variables that `withoutSecrets` did without. */
  unset: string[];
}

/** Reads and checks a config file whole. */
export function loadConfig(path: string, env: Env, { withoutSecrets, lastCheck }: LoadOptions = {}): Loaded {
  const file = openConfig(path);
  const problems = new Map<string, string>();
  // The first problem with a value is the cause of any others.
  const report: Report = (at, message) => {
    const name = nameOf(at);
    if (!problems.has(name)) problems.set(name, `${file.locate(at)} ${name}: ${message}`);
  };

  const sections = sectionsOf(file);
  const unset = withoutSecrets ? secretVariables(sections).filter((name) => !env[name]) : [];
  const standIns = Object.fromEntries(unset.map((name) => [name, `unset-${hashKey(name)}`]));
  const written = expandVariables(sections, { ...env, ...standIns }, report);
  inlineSchemas(written, dirname(path), report);
  const config = parseShape(written, report);
  const secrets = secretSettings(env);
  if (config) {
    secrets.push(...hashAgentKeys(config, env, report));
    for (const credential of Object.values(config.credentials)) {
      if (credential.file) credential.file = resolve(dirname(path), credential.file);
    }
    secrets.push(...secretsOf(config, env));
    refuseSecrets(config, new Secrets(secrets), report);
    checkSigningSecrets(config, env, report);
    crossCheck(config, report);
    if (problems.size === 0) lastCheck?.(config, report);
    if (problems.size === 0)
      return { config: JSON.parse(JSON.stringify(config)), secrets: [...new Set(secrets)], unset };
  }
  const known = new Secrets(secrets);
  const inFileOrder = new Intl.Collator('en', { numeric: true }).compare;
  throw new ConfigError([...problems.values()].map((line) => known.scrub(line)).sort(inFileOrder));
}

function openConfig(path: string): YamlFile {
  try {
    return parseYaml(readText(path), path);
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    const hint = cause?.code === 'ENOENT' ? '; run `signoff init`, or set SIGNOFF_CONFIG' : '';
    throw new ConfigError([`${path} ${message}${hint}`]);
  }
}

/** A section whose entries are all commented out is an empty section. */
function sectionsOf({ value, locate }: YamlFile): Record<string, unknown> {
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).filter(([, section]) => section !== null));
  throw new ConfigError([`${locate([])} the file must hold sections such as people:, agents: and tools:`]);
}

const nameOf = (path: Path) =>
  path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${String(step)}`))
    .join('');

/** Those that stand for a key or are read at each use, and so bear on no decision. */
function secretVariables(written: unknown): string[] {
  const names = new Set<string>();
  mapStrings(written, (text, path) => {
    if (!text.includes('${')) return;
    const isKey = path[0] === 'agents' && path[2] === 'key';
    if (isKey || isDeferred(path)) for (const name of variablesIn(text)) names.add(name);
  });
  return [...names];
}

function expandVariables(written: unknown, env: Env, report: Report): unknown {
  return mapStrings(written, (text, path) => {
    if (!text.includes('${')) return text;
    if (path[0] === 'credentials' && path[2] === 'env') {
      report(path, `write just the variable's name: ${variablesIn(text)[0] ?? 'NAME'}`);
      return text;
    }
    try {
      const value = expand(text, env);
      if (isDeferred(path)) return text;
      const types = typesAt(path);
      const literal =
        types.length > 0 && !types.includes('string') && /^(true|false|(0|[1-9]\d*)(\.\d+)?)$/.test(value);
      return literal ? JSON.parse(value) : value;
    } catch (error) {
      report(path, (error as Error).message);
      return text;
    }
  });
}

function inlineSchemas(written: unknown, folder: string, report: Report): void {
  const tools = isObject(written) && isObject(written.tools) ? written.tools : {};
  for (const [name, tool] of Object.entries(tools)) {
    if (!isObject(tool) || typeof tool.schema !== 'string') continue;
    const fileName = tool.schema;
    tool.schema = {};
    try {
      const { value } = parseYaml(readText(resolve(folder, fileName)), fileName);
      if (!isObject(value)) throw new Error('must hold a JSON Schema, such as {"type": "object"}');
      tool.schema = value;
    } catch (error) {
      const message =
        error instanceof ConfigError ? error.problems[0] : `${fileName} ${(error as Error).message}`;
      report(['tools', name, 'schema'], String(message));
    }
  }
}

/** Returns the keys that it replaced. */
function hashAgentKeys(config: Config, env: Env, report: Report): string[] {
  const holders = new Map(
    ['SIGNOFF_ADMIN_KEY', 'SIGNOFF_AUDIT_KEY'].map((name) => [env[name]?.trim(), name]),
  );
  return Object.entries(config.agents).flatMap(([name, agent]) => {
    const keys = keysOf(agent);
    for (const key of new Set(keys)) {
      const holder = holders.get(key);
      if (holder)
        report(['agents', name, 'key'], `is the same as ${holder}; each agent needs a key of its own`);
      holders.set(key, `the key of ${name}`);
    }
    if (agent.key !== undefined)
      agent.key = typeof agent.key === 'string' ? hashKey(agent.key) : keys.map(hashKey);
    return keys;
  });
}

function refuseSecrets(config: Config, secrets: Secrets, report: Report): void {
  mapStrings(config, (text, path) => {
    if (!secrets.foundIn(text)) return;
    report(path, 'holds a secret, and the config is stored where auditors read it; pass it as a credential');
  });
}

const STANDARD_SECRET = /^(whsec_)?(?:[A-Za-z\d+/]{4}){8,}(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;
const STANDARD_SECRET_HELP =
  'must be whsec_ and 24 or more bytes in base64: whsec_$(openssl rand -base64 32)';

function checkSigningSecrets({ agents, event_sources }: Config, env: Env, report: Report): void {
  const refuse = (path: Path, secrets: string | string[] | undefined, unless: RegExp, problem: string) => {
    for (const name of [secrets ?? []].flat().flatMap(variablesIn)) {
      const value = env[name];
      if (value && !unless.test(value.trim())) report(path, `${name} ${problem}`);
    }
  };
  for (const [name, { webhook }] of Object.entries(agents))
    refuse(['agents', name, 'webhook', 'secret'], webhook?.secret, STANDARD_SECRET, STANDARD_SECRET_HELP);
  for (const [name, { secret, signature = 'standard' }] of Object.entries(event_sources)) {
    const path = ['event_sources', name, 'secret'];
    if (signature === 'standard')
      refuse(
        path,
        secret,
        STANDARD_SECRET,
        `${STANDARD_SECRET_HELP}; for another kind of sender, set signature:`,
      );
    else refuse(path, secret, /./, 'is blank');
  }
}

import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { ConfigError, type Path } from '../config/errors.ts';
import type { Env } from '../config/expand.ts';
import type { Config } from '../config/schema/index.ts';
import { readText } from '../config/text-file.ts';
import { parseYaml, type YamlFile } from '../config/yaml-file.ts';
import { loadTestedConfig } from '../operations/setup/load.ts';
import { isObject } from '../policy/subschemas.ts';
import { type Cast, castOf, type Extras } from './cast.ts';
import { disconnect, entriesOf, inventEnv, inventIds, inventKeys, type Written } from './harmless.ts';

/** A config that is safe to run here, and the organisation that it speaks of. */
export interface Policy {
  config: Config;
  cast: Cast;
  /** Names the config's file, and holds its secrets. */
  env: Env;
  /** Each agent's key. */
  keys: Record<string, string>;
  notes: string[];
}

/** Writes the config into `folder` and loads it. `source` is the file that its problems should point at. */
export function policyOf(written: Written, extras: Extras, folder: string, env: Env, source?: YamlFile) {
  const keys = inventKeys(written);
  const path = join(folder, 'signoff.yaml');
  const text = stringify(written, { aliasDuplicateObjects: false, lineWidth: 0 });
  writeFileSync(path, text);
  try {
    const { config } = loadTestedConfig(path, env);
    return { config, cast: castOf(config, extras), env: { ...env, SIGNOFF_CONFIG: path }, keys };
  } catch (error) {
    if (!(error instanceof ConfigError && source)) throw error;
    const copy = parseYaml(text, path);
    const paths = new Map([...pathsIn(written)].map((at) => [copy.locate(at), at]));
    const relocate = (problem: string) =>
      problem.replace(/^.*?signoff\.yaml:\d+:\d+/, (place) => source.locate(paths.get(place) ?? []));
    throw new ConfigError(error.problems.map(relocate));
  }
}

function* pathsIn(value: unknown, path: Path = []): Generator<Path> {
  if (typeof value === 'object' && value !== null) {
    for (const [key, item] of Object.entries(value)) yield* pathsIn(item, [...path, key]);
  }
  yield path;
}

/** The user's own rules, with every way out of this machine closed. */
export function ownPolicy(file: string, folder: string, standIn: string): Policy {
  const source = parseYaml(read(file), file);
  const written = source.value;
  if (!isObject(written) || entriesOf(written.agents).length === 0)
    throw new ConfigError([`${file} has no agents: section, so nothing could ask`]);
  // They speak of the user's own groups and servers, which are replaced here.
  delete written.tests;
  const extras = addExtras(written);
  inventIds(written);
  inventKeys(written);
  const notes = disconnect(written, dirname(file), standIn);
  return { ...policyOf(written, extras, folder, inventEnv(written, process.env), source), notes };
}

function read(file: string): string {
  try {
    return readText(file);
  } catch (error) {
    throw new ConfigError([`${file} ${(error as Error).message}`]);
  }
}

/** Adds a colleague, a guest, a channel with both, and enough members in each Slack user group for any quorum. */
function addExtras(written: Written): Extras {
  const taken = JSON.stringify(written).toLowerCase();
  const add = (section: 'people' | 'channels', wanted: string): string => {
    if (taken.includes(`"${wanted.toLowerCase()}"`)) return add(section, `${wanted}-2`);
    written[section] ??= {};
    Object.assign(written[section] as Written, { [wanted]: {} });
    return wanted;
  };
  const quorums = (Array.isArray(written.rules) ? written.rules : []).map(
    (rule) => Number(rule?.quorum) || 1,
  );
  const size = Math.min(Math.max(1, ...quorums), 10);
  const groups = entriesOf(written.groups).map(([name]) => [
    name,
    Array.from({ length: size }, (_, index) => add('people', `${name}-${index + 1}`)),
  ]);
  add('people', 'colleague');
  return {
    groups: Object.fromEntries(groups),
    guest: add('people', 'guest'),
    guestChannel: add('channels', 'with-a-guest'),
  };
}

import { existsSync, statSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { loadConfig } from '../config/load.ts';
import { name } from '../config/schema/primitives.ts';
import { type Env, loadEnv, readSettings, type Settings } from '../config/settings.ts';
import { restore } from '../operations/backup/restore.ts';
import { readBackupFile } from './backup-file.ts';
import { nameOfDatabase, showProgress, withDatabase } from './direct.ts';
import { runOther } from './usage.ts';

const USAGE = `Usage: signoff restore FILE
       signoff restore NAME|AGENT

With a file, loads a backup into a database that holds nothing. No approval, grant, lease or button
from before the backup works afterwards.

With a name, accepts a revoked credential or agent’s key again. That needs SIGNOFF_ADMIN_KEY and a
running server.

Where a word could be either, write ./FILE or --name NAME.`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { name: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
  });
  const [word] = positionals;
  if (values.help || !word) {
    console.log(USAGE);
    return values.help ? 0 : 2;
  }
  const control = () => runOther('restore', positionals, {});
  if (values.name || positionals.length > 1) return control();

  const env = loadEnv('.');
  const settings = readSettings(env);
  if (!name.safeParse(word).success) return load(word, settings);
  if (!statSync(word, { throwIfNoEntry: false })?.isFile()) {
    if (isConfigured(word, settings, env)) return control();
    console.error(`There is no file called ${word}, so it is taken as the name of a credential or an agent.`);
    return control();
  }
  if (!isConfigured(word, settings, env)) return load(word, settings);
  console.error(`${word} is both a file and a name in the config. Write ./${word} or --name ${word}.`);
  return 2;
}

function isConfigured(word: string, { configPath }: Settings, env: Env): boolean {
  if (!existsSync(configPath)) return false;
  const { credentials, agents } = loadConfig(configPath, env).config;
  return Object.keys({ ...credentials, ...agents }).some((one) => one.toLowerCase() === word.toLowerCase());
}

async function load(file: string, settings: Settings): Promise<number> {
  const { header, rows } = await readBackupFile(file);
  const { expired, inDoubt } = await withDatabase(settings, (database) =>
    restore(database, header, rows, showProgress()),
  );
  console.log(`Restored the backup of ${header.made_at} into ${nameOfDatabase(settings)}.

Calls that waited for a person, and have now expired: ${expired}
Writes that may have run, for a person to look into:  ${inDoubt}

Whatever happened after the backup is not in it. Before agents reconnect, repeat any later pause,
cancel or revocation.`);
  return 0;
}

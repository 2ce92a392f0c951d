import { once } from 'node:events';
import { parseArgs } from 'node:util';
import PQueue from 'p-queue';
import { type Signoff, startSignoff } from '../app/index.ts';
import { ConfigError } from '../config/errors.ts';
import { loadEnv, readSettings } from '../config/settings.ts';
import { MIGRATED_BY_NEWER } from '../store/database/migrate.ts';
import { boundHeapGrowth } from './heap.ts';

const HELP = `Usage: signoff serve

Serves the API and connects to Slack and Teams, by signoff.yaml, .env and the environment.
SIGHUP reloads the config. SIGTERM answers what is in hand, then stops.`;

export async function run(args: string[]): Promise<number> {
  if (parseArgs({ args, options: { help: { type: 'boolean', short: 'h' } } }).values.help) {
    console.log(HELP);
    return 0;
  }
  boundHeapGrowth();
  const readEnv = () => loadEnv(process.cwd());
  const stopAsked = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  const stopping = new AbortController();
  stopAsked.then(() => stopping.abort());
  const starting = startSignoff(readEnv, undefined, stopping.signal);
  // Set before the start ends, since an unhandled SIGHUP would kill the process.
  const reloads = new PQueue({ concurrency: 1 });
  process.on('SIGHUP', () => {
    reloads.add(() => starting.then(reload, () => {}));
  });

  const signoff = await starting.catch((error) => {
    if (error !== stopping.signal.reason) throw error;
  });
  if (!signoff) return 0;
  const { log, store } = signoff.core;
  const { slack, teams } = readSettings(readEnv());
  if (!slack && !teams) log.warn('Neither Slack nor Teams is set up, so nobody can answer a call that asks');
  log.info({ url: signoff.url, database: store.database.kind }, 'Signoff is listening');
  const outdated = await new Promise<boolean>((resolve) => {
    signoff.core.onOutdated = () => resolve(true);
    stopAsked.then(() => resolve(false));
  });
  if (outdated) log.fatal(MIGRATED_BY_NEWER);
  log.info('Draining');
  await signoff.stop();
  return outdated ? 1 : 0;
}

async function reload({ reload, core }: Signoff): Promise<void> {
  try {
    await reload();
    core.log.info({ version: core.rulebook.version }, 'The config was reloaded');
  } catch (err) {
    core.log.error(
      err instanceof ConfigError ? { problems: err.problems } : { err },
      'The reload failed, and the old config stays',
    );
  }
}

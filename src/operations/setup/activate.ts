import { NOTHING_LEARNED, Rulebook } from '../../config/rulebook.ts';
import type { Config } from '../../config/schema/index.ts';
import { type Activation, activated, activatedEvent, isSame } from '../../rules/activation.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { draw } from '../../rules/jobs.ts';
import { activationsIn, versionLike } from '../../store/activations.ts';
import type { Core } from '../core/core.ts';
import { enqueue } from '../outbox.ts';
import { changeSetup } from './change.ts';
import { isAnyReplicaServing } from './presence.ts';

interface LoadedConfig {
  config: Config;
  /** Of the file's text. */
  digest: string;
}

/** Someone has asked for this file, so it is activated even if it is an earlier one. */
export async function activateAtReload(core: Core, loaded: LoadedConfig): Promise<void> {
  await activate(core, loaded, 'reload', true);
}

/** A restart may be nobody's doing, so it brings a replaced file back only where no other replica serves. */
export async function activateAtStart(core: Core, loaded: LoadedConfig): Promise<void> {
  const replaced = await activate(core, loaded, 'start', false);
  if (replaced === undefined) return;
  if (!(await isAnyReplicaServing(core))) return void (await activate(core, loaded, 'start', true));
  const { version } = core.rulebook;
  core.log.warn(
    { file_version: replaced, version },
    'This config file was replaced, so this replica runs the later one too. Update the file, or send SIGHUP to roll back',
  );
  await enqueue(core, [draw('stale-file', `${replaced}/${version}`, SIGNOFF)]);
}

/** The active config again changes nothing. Gives the version that it would have brought back, and was not to. */
async function activate(
  core: Core,
  { config, digest: file }: LoadedConfig,
  by: Activation['by'],
  mayGoBack: boolean,
): Promise<number | undefined> {
  const like = await versionLike(core.store.db, config, file);
  let refused: number | undefined;
  await changeSetup(core, ({ now, active, opener }) => {
    refused = undefined;
    if (isSame(active?.config, config)) return undefined;
    const repeats = like !== undefined && like !== active?.version ? like : null;
    if (repeats !== null && !mayGoBack) {
      refused = repeats;
      return undefined;
    }
    const version = (active?.version ?? 0) + 1;
    return {
      rulebook: new Rulebook(config, version, active?.learned ?? NOTHING_LEARNED),
      event: activatedEvent(version, config),
      changes: activated(
        { version, at: now, by, file, repeats },
        { before: active?.config, after: config },
        opener,
      ),
    };
  });
  return refused;
}

export const activationsToldIn = ({ store }: Core, notice: number) => activationsIn(store.db, notice);

import type { Rulebook } from '../../config/rulebook.ts';
import { matchesAny } from '../../policy/patterns.ts';
import { SCHEDULE_TOOL } from '../../rules/triggers/request.ts';
import { aligned, isAligned } from '../../rules/triggers/schedule.ts';
import { configured, configuredNames, definitionOf, type Trigger } from '../../rules/triggers/trigger.ts';
import { readPulse } from '../../store/setup.ts';
import { inChunks } from '../../store/sql.ts';
import { dropTriggers, findTriggers, writeTriggers } from '../../store/triggers.ts';
import { learn } from '../activate.ts';
import type { Core } from '../core/core.ts';
import { fenced, type Turn } from '../core/turn.ts';

/**
 * Makes the stored triggers those of the active config, a few hundred to a turn. A schedule whose times
 * have not changed keeps its next run. Holds and tasks are left alone.
 */
export async function alignTriggers(core: Core): Promise<void> {
  const { rulebook } = core;
  const stored = byName(await findTriggers(core.store.db, {}));
  const astray = [...new Set([...configuredNames(rulebook), ...stored.keys()])].filter((name) => {
    const trigger = stored.get(name);
    return !trigger || !isAligned(trigger, definitionOf(rulebook, trigger));
  });
  for (const names of inChunks(astray)) await fenced(core, 'all', (turn) => alignSome(core, turn, names));
  if (letsAgentsSchedule(rulebook)) await learn(core, 'tools', 'signoff', [SCHEDULE_TOOL]);
}

async function alignSome(core: Core, { tx, now, quiet }: Turn, names: string[]): Promise<void> {
  quiet();
  // Another replica may have activated a newer config since.
  await core.catchUp(tx, (await readPulse(tx))?.revision ?? 0);
  const stored = byName(await findTriggers(tx, { names }));
  const [kept, gone]: [Trigger[], string[]] = [[], []];
  for (const name of names) {
    const definition = configured(core.rulebook, name);
    if (definition) kept.push(aligned(name, stored.get(name), definition, now));
    else gone.push(name);
  }
  await writeTriggers(tx, kept);
  await dropTriggers(tx, gone);
}

const byName = (triggers: Trigger[]) => new Map(triggers.map((trigger) => [trigger.name, trigger]));

const letsAgentsSchedule = ({ config }: Rulebook): boolean =>
  Object.values(config.agents).some(({ allowed_tools }) => matchesAny(allowed_tools, SCHEDULE_TOOL.name));

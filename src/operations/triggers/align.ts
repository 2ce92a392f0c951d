import type { Rulebook } from '../../config/rulebook.ts';
import { matchesAny } from '../../policy/patterns.ts';
import { SCHEDULE_TOOL } from '../../rules/triggers/request.ts';
import { basisOf, planned } from '../../rules/triggers/schedule.ts';
import { configured, configuredNames, definitionOf } from '../../rules/triggers/trigger.ts';
import { readPulse } from '../../store/setup.ts';
import { dropTriggers, findTriggers, writeTriggers } from '../../store/triggers.ts';
import { learn } from '../activate.ts';
import type { Core } from '../core/core.ts';
import { fenced } from '../core/turn.ts';

/**
 * Makes the stored triggers those of the active config, and returns that config's version. A schedule
 * whose times have not changed keeps its next run. Holds and tasks are left alone.
 */
export async function alignTriggers(core: Core): Promise<number> {
  const rulebook = await fenced(core, 'all', async (turn) => {
    const { tx, now } = turn;
    turn.quiet();
    await core.catchUp(tx, (await readPulse(tx))?.revision ?? 0);
    const { rulebook } = core;
    const stored = new Map((await findTriggers(tx, {})).map((trigger) => [trigger.name, trigger]));
    const changed = configuredNames(rulebook).flatMap((name) => {
      const definition = configured(rulebook, name);
      const trigger = stored.get(name);
      if (!definition || trigger?.basis === basisOf(definition)) return [];
      return planned(trigger ?? { name }, definition, now);
    });
    await writeTriggers(tx, changed);
    const gone = [...stored.values()].filter((trigger) => !definitionOf(rulebook, trigger));
    await dropTriggers(
      tx,
      gone.map(({ name }) => name),
    );
    return rulebook;
  });
  if (letsAgentsSchedule(rulebook)) await learn(core, 'tools', 'signoff', [SCHEDULE_TOOL]);
  return rulebook.version;
}

const letsAgentsSchedule = ({ config }: Rulebook): boolean =>
  Object.values(config.agents).some(({ allowed_tools }) => matchesAny(allowed_tools, SCHEDULE_TOOL.name));

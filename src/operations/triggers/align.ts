import { QUESTION_TOOL } from '../../rules/calls/question.ts';
import { merge } from '../../rules/changes.ts';
import { SCHEDULE_TOOL } from '../../rules/triggers/request.ts';
import { aligned, isAligned } from '../../rules/triggers/schedule.ts';
import { configured, configuredNames, definitionOf, type Trigger } from '../../rules/triggers/trigger.ts';
import { readPulse } from '../../store/setup.ts';
import { inChunks } from '../../store/sql.ts';
import { findTriggers } from '../../store/triggers.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { learnTools } from '../setup/change.ts';

/**
 * Makes the stored triggers those of the active config, a few hundred to a commit. A schedule whose times
 * have not changed keeps its next run. Holds and tasks are left alone.
 */
export async function alignTriggers(core: Core): Promise<void> {
  const { rulebook } = core;
  const stored = byName(await findTriggers(core.store.db, {}));
  const outdated = [...new Set([...configuredNames(rulebook), ...stored.keys()])].filter((name) => {
    const trigger = stored.get(name);
    return !trigger || !isAligned(trigger, definitionOf(rulebook, trigger));
  });
  for (const names of inChunks(outdated)) await alignSome(core, names);
  const own = [SCHEDULE_TOOL, QUESTION_TOOL].filter(({ name }) => rulebook.someAgentMayCall(name));
  if (own.length > 0) await learnTools(core, 'signoff', own);
}

function alignSome(core: Core, names: string[]): Promise<unknown> {
  async function load({ db, now }: AgentTransaction) {
    // Another replica may have activated a newer config since.
    await core.catchUp(db, (await readPulse(db))?.revision ?? 0);
    return { now, rulebook: core.rulebook, stored: byName(await findTriggers(db, { names })) };
  }
  return commit(core, { agents: 'all', load }, ({ now, rulebook, stored }) => ({
    changes: merge(
      names.map((name) => {
        const definition = configured(rulebook, name);
        return definition
          ? { triggers: [aligned(name, stored.get(name), definition, now)] }
          : { deletedTriggers: [name] };
      }),
    ),
  }));
}

const byName = (triggers: Trigger[]) => new Map(triggers.map((trigger) => [trigger.name, trigger]));

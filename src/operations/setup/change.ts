import { isDeepStrictEqual } from 'node:util';
import type { ProvidedTool } from '../../config/catalog.ts';
import { Rulebook } from '../../config/rulebook.ts';
import { digestOf } from '../../policy/digest.ts';
import type { Activation } from '../../rules/activation.ts';
import { carryovers } from '../../rules/calls/carryovers.ts';
import { type Changes, type LedgerEvent, merge, type Ruling, SIGNOFF } from '../../rules/changes.ts';
import type { Job } from '../../rules/jobs.ts';
import { followRenames } from '../../rules/keys/renames.ts';
import { touchedBy, touchesNothing } from '../../rules/reload.ts';
import { latestOpener } from '../../store/activations.ts';
import { allHolds } from '../../store/agent-state.ts';
import { readSetup, type SetupRow } from '../../store/setup.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { topics } from '../core/signals.ts';

interface SetupFacts {
  now: number;
  active: SetupRow | undefined;
  opener: Activation | undefined;
}

interface NextSetup {
  rulebook: Rulebook;
  /** What open calls were last judged and drawn by, if that is not the stored setup. */
  before?: Rulebook;
  event: Pick<LedgerEvent, 'type' | 'data'>;
  changes?: Changes;
}

/** Makes another rulebook the one that every replica judges by, unless the rule gives none. */
export async function changeSetup(
  core: Core,
  rule: (facts: SetupFacts) => NextSetup | undefined,
): Promise<void> {
  const load = async ({ db, now }: AgentTransaction) => ({
    now,
    active: await readSetup(db),
    opener: await latestOpener(db),
    holds: await allHolds(db),
  });
  await commit(core, { agents: 'all', load }, (facts): Ruling => {
    const { now, active, holds } = facts;
    const next = rule(facts);
    if (!next) return { changes: {} };
    const touched = active && touchedBy(next.before ?? active, next.rulebook);
    // Each has a subject of its own, since jobs that coalesce keep one payload.
    const jobs: Job[] =
      !touched || touchesNothing(touched)
        ? []
        : [{ kind: 'recheck', subject: `revision ${active.revision + 1}`, agent: SIGNOFF, payload: touched }];
    const carried = active && carryovers(active.config, next.rulebook.config);
    const renamed = active && followRenames(active.config, next.rulebook.config, holds, now);
    const events = [{ at: now, actor: SIGNOFF, ...next.event }];
    return { changes: merge([{ rulebooks: [next.rulebook], carried, events, jobs }, next.changes, renamed]) };
  });
  await core.pulse();
  core.signals.send(topics.setup);
}

/** Stores the tools of a provider, such as an MCP server, if they are news. */
export async function learnTools(core: Core, name: string, tools: ProvidedTool[]): Promise<void> {
  const plain: ProvidedTool[] = JSON.parse(JSON.stringify(tools));
  if (isDeepStrictEqual(core.rulebook.learned.tools[name], plain)) return;
  await changeSetup(core, ({ active }) => {
    if (!active || isDeepStrictEqual(active.learned.tools[name], plain)) return undefined;
    const learned = { ...active.learned, tools: { ...active.learned.tools, [name]: plain } };
    return {
      rulebook: new Rulebook(active.config, active.version, learned),
      event: { type: 'config.learned', data: { kind: 'tools', name, digest: digestOf(plain) } },
    };
  });
}

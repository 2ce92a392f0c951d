import { isDeepStrictEqual } from 'node:util';
import { type Learned, NOTHING_LEARNED, Rulebook } from '../config/rulebook.ts';
import type { Config } from '../config/schema/index.ts';
import { digestOf } from '../policy/digest.ts';
import { carryovers } from '../rules/calls/allowances.ts';
import type { LedgerEvent, Ruling } from '../rules/changes.ts';
import { SIGNOFF } from '../rules/changes.ts';
import type { Job } from '../rules/jobs.ts';
import { touchedBy, touchesNothing } from '../rules/reload.ts';
import type { SetupRow } from '../store/setup.ts';
import { readSetup } from '../store/setup.ts';
import { commit } from './commit/commit.ts';
import type { AgentTransaction } from './commit/facts.ts';
import type { Core } from './core/core.ts';
import { topics } from './core/signals.ts';

/** Makes this config the one that every replica judges by. The same config again changes nothing. */
export function activate(core: Core, config: Config): Promise<void> {
  return changeSetup(core, (active) => {
    // Compared as text, since the order of tool patterns matters.
    if (active && JSON.stringify(active.config) === JSON.stringify(config)) return undefined;
    const version = (active?.version ?? 0) + 1;
    return {
      rulebook: new Rulebook(config, version, active?.learned ?? NOTHING_LEARNED),
      event: { type: 'config.activated', data: { version, digest: digestOf(config) } },
    };
  });
}

/** Stores what the outside says, such as a group's members or a server's tools, if it is news. */
export async function learn<Kind extends keyof Learned>(
  core: Core,
  kind: Kind,
  name: string,
  value: Learned[Kind][string],
): Promise<void> {
  const plain: unknown = JSON.parse(JSON.stringify(value));
  if (isDeepStrictEqual(core.rulebook.learned[kind][name], plain)) return;
  await changeSetup(core, (active) => {
    if (!active || isDeepStrictEqual(active.learned[kind][name], plain)) return undefined;
    const learned = { ...active.learned, [kind]: { ...active.learned[kind], [name]: plain } };
    return {
      rulebook: new Rulebook(active.config, active.version, learned),
      event: { type: 'config.learned', data: { kind, name, digest: digestOf(plain) } },
    };
  });
}

type SetupRule = (
  active: SetupRow | undefined,
) => { rulebook: Rulebook; event: Pick<LedgerEvent, 'type' | 'data'> } | undefined;

async function changeSetup(core: Core, rule: SetupRule): Promise<void> {
  const load = async ({ db, now }: AgentTransaction) => ({ now, active: await readSetup(db) });
  await commit(core, { agents: 'all', load }, ({ now, active }): Ruling => {
    const next = rule(active);
    if (!next) return { changes: {} };
    const touched = active && touchedBy(active, next.rulebook);
    // Each has a subject of its own, since jobs that coalesce keep one payload.
    const jobs: Job[] =
      !touched || touchesNothing(touched)
        ? []
        : [{ kind: 'recheck', subject: `revision ${active.revision + 1}`, agent: SIGNOFF, payload: touched }];
    const carried = active && carryovers(active.config, next.rulebook.config);
    const events = [{ at: now, actor: SIGNOFF, ...next.event }];
    return { changes: { rulebooks: [next.rulebook], carried, events, jobs } };
  });
  await core.pulse();
  core.signals.send(topics.setup);
}

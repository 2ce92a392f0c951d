import { isDeepStrictEqual } from 'node:util';
import { type Learned, NOTHING_LEARNED, Rulebook } from '../config/rulebook.ts';
import type { Config } from '../config/schema/index.ts';
import { digestOf } from '../policy/digest.ts';
import { isUnclaimed } from '../rules/calls/call.ts';
import { recheck } from '../rules/calls/recheck.ts';
import type { LedgerEvent, Ruling } from '../rules/changes.ts';
import { SIGNOFF } from '../rules/changes.ts';
import type { Job } from '../rules/jobs.ts';
import { redraw } from '../rules/jobs.ts';
import { agentsWithOpenCalls, openCalls } from '../store/calls.ts';
import type { SetupRow } from '../store/setup.ts';
import { readSetup } from '../store/setup.ts';
import { changeCall } from './calls/change.ts';
import { commit, commitChanges } from './commit/commit.ts';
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
  const load = async ({ db, now }: AgentTransaction) => ({
    now,
    active: await readSetup(db),
    busy: await agentsWithOpenCalls(db),
  });
  await commit(core, { agents: 'all', load }, ({ now, active, busy }): Ruling => {
    const next = rule(active);
    if (!next) return { changes: {} };
    const jobs = busy.map((agent): Job => ({ kind: 'recheck', subject: agent, agent }));
    return {
      changes: { rulebooks: [next.rulebook], events: [{ at: now, actor: SIGNOFF, ...next.event }], jobs },
    };
  });
  await core.pulse();
  core.signals.send(topics.setup);
}

/** Voids the agent's open approvals that the active config no longer stands behind, and redraws the rest. */
export async function recheckCalls(core: Core, agent: string): Promise<void> {
  const calls = (await openCalls(core.store.db, { agents: [agent] })).filter(isUnclaimed);
  for (const call of calls) await changeCall(core, call, recheck);
  await commitChanges(core, {
    jobs: calls.filter(({ progress }) => progress.ask).map(({ ref }) => redraw('call', ref, agent)),
  });
}

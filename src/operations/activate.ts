import { isDeepStrictEqual } from 'node:util';
import { type Learned, NOTHING_LEARNED, Rulebook } from '../config/rulebook.ts';
import type { Config } from '../config/schema/index.ts';
import { digestOf } from '../policy/digest.ts';
import { isUnclaimed } from '../rules/calls/call.ts';
import { recheck } from '../rules/calls/recheck.ts';
import { SIGNOFF } from '../rules/changes.ts';
import { redraw } from '../rules/jobs.ts';
import { agentsWithOpenCalls, openCalls } from '../store/calls.ts';
import { readSetup, writeSetup } from '../store/setup.ts';
import type { Core } from './core/core.ts';
import { record } from './core/publish.ts';
import { topics } from './core/signals.ts';
import { stepOn } from './core/step.ts';
import { fenced, type Turn } from './core/turn.ts';

/** Makes this config the one that every replica judges by. The same config again changes nothing. */
export function activate(core: Core, config: Config): Promise<void> {
  return changeSetup(core, async (turn) => {
    const active = await readSetup(turn.tx);
    const digest = digestOf(config);
    // Compared as text, since the order of tool patterns matters.
    if (active && JSON.stringify(active.config) === JSON.stringify(config)) return undefined;
    const version = (active?.version ?? 0) + 1;
    turn.write({
      events: [{ at: turn.now, type: 'config.activated', actor: SIGNOFF, data: { version, digest } }],
    });
    return new Rulebook(config, version, active?.learned ?? NOTHING_LEARNED);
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
  await changeSetup(core, async (turn) => {
    const active = await readSetup(turn.tx);
    if (!active || isDeepStrictEqual(active.learned[kind][name], plain)) return undefined;
    turn.write({
      events: [
        {
          at: turn.now,
          type: 'config.learned',
          actor: SIGNOFF,
          data: { kind, name, digest: digestOf(plain) },
        },
      ],
    });
    return new Rulebook(active.config, active.version, {
      ...active.learned,
      [kind]: { ...active.learned[kind], [name]: plain },
    });
  });
}

async function changeSetup(core: Core, next: (turn: Turn) => Promise<Rulebook | undefined>): Promise<void> {
  await fenced(core, 'all', async (turn) => {
    const rulebook = await next(turn);
    if (!rulebook) return turn.quiet();
    await writeSetup(turn.tx, rulebook, turn.now);
    const agents = await agentsWithOpenCalls(turn.tx);
    turn.write({ jobs: agents.map((agent) => ({ kind: 'recheck', subject: agent })) });
  });
  await core.pulse();
  core.signals.send(topics.setup);
}

/** Voids the agent's open approvals that the active config no longer stands behind, and redraws the rest. */
export async function recheckCalls(core: Core, agent: string): Promise<void> {
  const calls = (await openCalls(core.store.db, { agents: [agent] })).filter(isUnclaimed);
  for (const call of calls) await stepOn(core, call, recheck);
  await record(core, {
    jobs: calls.filter(({ progress }) => progress.ask).map(({ ref }) => redraw('call', ref)),
  });
}

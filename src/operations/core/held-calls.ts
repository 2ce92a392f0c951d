import { isUnclaimed } from '../../rules/calls/call.ts';
import { redrawsOfCall } from '../../rules/calls/transition.ts';
import type { Changes } from '../../rules/changes.ts';
import { EVERY_AGENT } from '../../rules/holds.ts';
import { openCalls } from '../../store/calls.ts';
import type { Db } from '../../store/database/index.ts';

/** A call's card names its hold, so it is drawn again whenever one that may cover it is placed or lifted. */
export async function redrawHeldCalls(tx: Db, { placed = [], lifted = [] }: Changes): Promise<Changes> {
  const holds = [...placed, ...lifted].filter(({ scope }) => scope !== 'trigger');
  if (holds.length === 0) return {};
  const agents = holds.map(({ agent }) => agent);
  const calls = await openCalls(tx, {
    agents: agents.includes(EVERY_AGENT) ? undefined : agents,
    tasks: holds.every(({ scope }) => scope === 'task') ? holds.map(({ target }) => target) : undefined,
  });
  // A crowded call has no card of its own, and there may be a thousand of them.
  const shown = calls.filter((call) => isUnclaimed(call) && (!call.terms.crowded || call.progress.sent));
  return { jobs: shown.flatMap(redrawsOfCall) };
}

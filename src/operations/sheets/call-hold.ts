import { type CallHead, isUnclaimed } from '../../rules/calls/call.ts';
import { awaitsSlack, unconfirmed } from '../../rules/calls/tally.ts';
import { describeHold, type Hold, holdOn } from '../../rules/holds.ts';
import { allHolds } from '../../store/agent-state.ts';
import { findTask } from '../../store/tasks.ts';
import { cachedAgent, cachedCall } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';

/** Why the call could not be claimed now, were it approved. Safe for any audience. */
export async function holdOfCall(core: Core, call: CallHead, known?: Hold[]): Promise<string | undefined> {
  if (!isUnclaimed(call)) return undefined;
  if (awaitsSlack(core.rulebook, call.progress)) return unconfirmed(core.rulebook);
  const { db } = core.store;
  const holds = known ?? (await allHolds(db));
  if (holds.length === 0) return undefined;
  const task = call.task === null ? undefined : await findTask(db, { ref: call.task });
  const hold = holdOn(holds, { agent: call.agent, task, credential: call.terms.tool?.credential });
  return hold && describeHold(hold);
}

/** The same just after a vote, whose commit has proved that this process knows the agent's holds. */
export async function holdAfterVote(core: Core, ref: string): Promise<string | undefined> {
  const call = await cachedCall(core, ref);
  return call && holdOfCall(core, call, (await cachedAgent(core, call.agent)).agentState.holds);
}

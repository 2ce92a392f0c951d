import type { CallHead } from '../../rules/calls/call.ts';
import { unchanged } from '../../rules/calls/transition.ts';
import { BATCH, type Cutoff, cutOff } from '../../rules/cutoffs.ts';
import { cursorOf } from '../../rules/groups.ts';
import { applyToTasks } from '../../rules/tasks/change.ts';
import { pagesOfCalls } from '../../store/call-groups.ts';
import { findHeads } from '../../store/calls.ts';
import { cutoffsOf } from '../../store/cutoffs.ts';
import { refsOf } from '../../store/sql.ts';
import { openTasks } from '../../store/tasks.ts';
import { changeCalls } from '../calls/change.ts';
import { commit, commitChanges } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import type { JobOutcome } from '../outbox.ts';
import { loadOpenTasks } from '../tasks/change.ts';

/** A run leaves the rest to the next, so that a shutdown never waits long for one. */
const BATCHES_IN_A_RUN = 50;

/** The `cutoff` job. Loading a call or a task applies the cutoffs to it, so the batches need no rule of their own. */
export async function followCutoffs(core: Core, agent: string): Promise<JobOutcome | undefined> {
  let batches = 0;
  for (const cutoff of await cutoffsOf(core.store.db, [agent])) {
    for await (const _ of writeInBatches(core, cutoff))
      if (++batches === BATCHES_IN_A_RUN) return { retryInMs: 0, deferred: true };
    await commitChanges(core, { finishedCutoffs: [cutoff] });
  }
  return undefined;
}

/** Yields after each transaction. Calls that wait go first, since their cards still offer Approve. */
async function* writeInBatches(core: Core, cutoff: Cutoff): AsyncGenerator<unknown> {
  yield* callBatches(core, cutoff, ['pending']);
  if (cutoff.kind === 'cancel' && cutoff.task === null) yield* taskBatches(core, cutoff);
  yield* callBatches(core, cutoff);
}

async function* callBatches(core: Core, cutoff: Cutoff, states?: ['pending']) {
  const { db } = core.store;
  const { agent, epoch, task } = cutoff;
  const filter = {
    agents: [agent],
    tasks: task === null ? undefined : [task],
    states,
    epoch,
    cutOffToo: true,
  };
  const isBehind = (call: CallHead) => cutOff(call, [cutoff]).call !== call;
  for await (const { calls } of pagesOfCalls(db, filter, isBehind, BATCH.calls))
    yield await changeCalls(core, agent, (tx) => findHeads(tx, calls), unchanged);
}

async function* taskBatches(core: Core, { agent, epoch }: Cutoff) {
  const filter = { agents: [agent], uncancelledAt: epoch, cutOffToo: true };
  for (let after = ''; ; ) {
    const page = await openTasks(core.store.db, { ...filter, after }).limit(BATCH.tasks);
    const last = page.at(-1);
    if (!last) return;
    after = cursorOf(last);
    const load = (tx: AgentTransaction) =>
      loadOpenTasks(tx, { refs: refsOf(page), cutOffToo: true }, BATCH.calls / BATCH.tasks);
    yield await commit(core, { agents: [agent], load }, (tasks) => applyToTasks(tasks, (facts) => facts));
  }
}

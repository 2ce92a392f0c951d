import { SIGNOFF } from '../../rules/changes.ts';
import { draw } from '../../rules/jobs.ts';
import { memoryEvent } from '../../rules/memory/memory.ts';
import { dropReadingsOfEndedTasks, expiredMemories, ownersToRemind } from '../../store/memories.ts';
import { dropExpiredMessages } from '../../store/messages.ts';
import { isoTime } from '../../wire/primitives.ts';
import { commit, commitChanges } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';

const AT_A_TIME = 200;

export async function forgetExpired(core: Core): Promise<void> {
  const { store } = core;
  await dropExpiredMessages(store.db, store.now());
  for (;;) {
    const due = store.now();
    const [first] = await expiredMemories(store.db, due, 1);
    if (!first) return;
    const load = ({ db }: AgentTransaction) => expiredMemories(db, due, AT_A_TIME, first.agent);
    await commit(core, { agents: [first.agent], load }, (forgotten) => ({
      changes: { forgotten, events: forgotten.map((memory) => memoryEvent(memory, 'expired', SIGNOFF, due)) },
    }));
  }
}

/** A reminder's subject is its owner and the date, so a person gets one a day at most, whatever is due. */
export async function raiseReviews(core: Core): Promise<void> {
  const { db } = core.store;
  const now = core.store.now();
  for (const owner of await ownersToRemind(db, now)) {
    const jobs = [draw('memory', `${isoTime(now).slice(0, 10)}/${owner}`, SIGNOFF)];
    await commitChanges(core, { reminded: [{ owner, at: now }], jobs });
  }
}

export const dropOldReadings = (core: Core): Promise<void> => dropReadingsOfEndedTasks(core.store.db);

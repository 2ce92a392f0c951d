import { SIGNOFF } from '../../rules/changes.ts';
import { draw } from '../../rules/jobs.ts';
import { memoryEvent } from '../../rules/memory/memory.ts';
import {
  deleteMemories,
  dropReadingsOfEndedTasks,
  expiredMemories,
  markRaised,
  ownersToRemind,
} from '../../store/memories.ts';
import { dropExpiredMessages } from '../../store/messages.ts';
import { isoTime } from '../../wire/primitives.ts';
import type { Core } from '../core/core.ts';
import { record } from '../core/publish.ts';
import { fenced } from '../core/turn.ts';

const AT_A_TIME = 200;

export async function forgetExpired(core: Core): Promise<void> {
  const { store } = core;
  await dropExpiredMessages(store.db, store.now());
  for (;;) {
    const due = store.now();
    const [first] = await expiredMemories(store.db, due, 1);
    if (!first) return;
    await fenced(core, [first.agent], async (turn) => {
      turn.quiet();
      const expired = await expiredMemories(turn.tx, due, AT_A_TIME, first.agent);
      await deleteMemories(turn.tx, expired);
      turn.write({ events: expired.map((memory) => memoryEvent(memory, 'expired', SIGNOFF, turn.now)) });
    });
  }
}

/** A reminder's subject is its owner and the date, so a person gets one a day at most, whatever is due. */
export async function raiseReviews(core: Core): Promise<void> {
  const { db } = core.store;
  const now = core.store.now();
  for (const owner of await ownersToRemind(db, now)) {
    // In this order, a crash between the two only asks for the same reminder again.
    await record(core, { jobs: [draw('memory', `${isoTime(now).slice(0, 10)}/${owner}`)] });
    await markRaised(db, owner, now);
  }
}

export const dropOldReadings = (core: Core): Promise<void> => dropReadingsOfEndedTasks(core.store.db);

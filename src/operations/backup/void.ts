import { randomBytes, randomUUID } from 'node:crypto';
import { activatedEvent } from '../../rules/activation.ts';
import type { Restore } from '../../rules/audit/lineage.ts';
import { restoredCall, restoredTask } from '../../rules/audit/restored.ts';
import { isInDoubt } from '../../rules/calls/call.ts';
import { type Changes, merge, SIGNOFF } from '../../rules/changes.ts';
import { BATCH } from '../../rules/cutoffs.ts';
import { draw, PRIORITY } from '../../rules/jobs.ts';
import { pagesOfCalls } from '../../store/call-groups.ts';
import { writeChanges } from '../../store/changes.ts';
import type { Db } from '../../store/database/index.ts';
import { voidPermissions } from '../../store/dump.ts';
import { takeFence } from '../../store/fence.ts';
import { glanceAtLineage } from '../../store/lineage.ts';
import { readSetup } from '../../store/setup.ts';
import { inChunks } from '../../store/sql.ts';
import { openTasks } from '../../store/tasks.ts';
import type { Setup } from '../core/core.ts';

export interface Voided {
  /** Calls that waited for a person. */
  expired: number;
  /** Writes that a person must now look into. */
  inDoubt: number;
}

interface Occasion {
  restore: Restore;
  /** When the backup was made. */
  madeAt?: string;
  /** What a running server was judging by. */
  remembered?: Setup | undefined;
}

/** Ends all that could permit a call in a database that has gone back in time, and tells the admins. */
export async function voidWhatWasOpen(tx: Db, { restore, madeAt, remembered }: Occasion): Promise<Voided> {
  const now = await takeFence(tx, 'all');
  const write = (changes: Changes) => writeChanges(tx, changes, randomUUID());
  const { newestEvent } = await glanceAtLineage(tx);
  await write({
    events: [
      { at: now, type: 'backup.restored', actor: SIGNOFF, data: { made_at: madeAt, shown_by: restore } },
    ],
    jobs: [draw('restore', `${restore}/${newestEvent}/${now}`, SIGNOFF, PRIORITY.summary)],
  });
  if (remembered) await write(await keptFrom(tx, remembered, now));
  await voidPermissions(tx, randomBytes(32).toString('base64url'));
  for (const tasks of inChunks(await openTasks(tx, {}))) await write(merge(tasks.map(restoredTask)));

  const voided = { expired: 0, inDoubt: 0 };
  // Pages go state by state, so a write that has become unknown may come round again.
  const seen = new Set<string>();
  for await (const { calls } of pagesOfCalls(tx, {}, () => true, BATCH.calls)) {
    const changes = merge(calls.filter(({ ref }) => !seen.has(ref)).map((call) => restoredCall(call, now)));
    for (const { ref } of calls) seen.add(ref);
    await write(changes);
    voided.expired += changes.calls?.filter(({ state }) => state === 'expired').length ?? 0;
    voided.inDoubt += changes.calls?.filter(isInDoubt).length ?? 0;
  }
  return voided;
}

/** The policy does not go back with the database. */
async function keptFrom(tx: Db, { revision, rulebook }: Setup, now: number): Promise<Changes> {
  const { revision: storedRevision = 0, version = 0 } = (await readSetup(tx)) ?? {};
  if (storedRevision >= revision || version > rulebook.version) return {};
  const event = { at: now, actor: SIGNOFF, ...activatedEvent(rulebook.version, rulebook.config) };
  return { rulebooks: [rulebook], events: version < rulebook.version ? [event] : [] };
}

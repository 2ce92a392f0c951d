import { ERASURE, erasedCall, erasedTask } from '../../rules/audit/erase.ts';
import type { StoredEvent } from '../../rules/audit/seal.ts';
import { type Changes, SIGNOFF } from '../../rules/changes.ts';
import { ENDED } from '../../rules/tasks/task.ts';
import { applyChanges } from '../../store/apply.ts';
import { BEFORE_ALL_EVENTS, eventsBetween } from '../../store/events.ts';
import { notebookOf } from '../../store/notes.ts';
import { callsNamed, dropEarlierIntents, overwriteCalls, tasksNamed } from '../../store/records.ts';
import { lastSeal } from '../../store/seals.ts';
import { writeTasks } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';

/** A round leaves the rest to the next, so that a shutdown never waits long for one. */
const LONGEST_ROUND_MS = 2_000;

/**
 * Erases what was written in calls and tasks that ended longer ago than `retention`. Whatever ends has
 * an event that says so, so following the sealed ledger finds it all with no index, and nothing twice.
 */
export async function applyRetention(core: Core): Promise<void> {
  const { retention } = core.rulebook.config;
  if (retention === undefined) return;
  const { db } = core.store;
  const cutoff = core.store.now() - retention;
  const notebook = notebookOf(db, 'retention');
  const sealed = (await lastSeal(db))?.through ?? BEFORE_ALL_EVENTS;
  for (const endsAt = Date.now() + LONGEST_ROUND_MS; Date.now() < endsAt; ) {
    const page = await eventsBetween(
      db,
      Number((await notebook.read('through')) ?? BEFORE_ALL_EVENTS),
      sealed,
    );
    const young = page.findIndex(({ at }) => at >= cutoff);
    const old = young < 0 ? page : page.slice(0, young);
    const last = old.at(-1);
    if (!last) return;
    // A row that changed meanwhile is read again in the next round.
    if (!(await eraseCalls(core, old, cutoff)) || !(await eraseTasks(core, old, cutoff))) return;
    await notebook.write('through', String(last.seq));
  }
}

async function eraseCalls(core: Core, events: StoredEvent[], cutoff: number): Promise<boolean> {
  const { db, database, processId } = core.store;
  for await (const calls of callsNamed(db, [...new Set(events.flatMap(({ call }) => call ?? []))])) {
    const erased = calls.flatMap((call) => erasedCall(call, cutoff) ?? []);
    if (erased.length === 0) continue;
    const written = await database.transaction(async (tx) => {
      const count = await overwriteCalls(tx, erased);
      if (count > 0) await applyChanges(tx, erasure(core, { before: cutoff, calls: count }), processId);
      return count;
    });
    if (written < erased.length) return false;
  }
  return true;
}

async function eraseTasks(core: Core, events: StoredEvent[], cutoff: number): Promise<boolean> {
  const { db, database, processId } = core.store;
  const ends = events.filter(({ type }) => ENDED.some((state) => type === `task.${state}`));
  for await (const tasks of tasksNamed(
    db,
    ends.flatMap(({ task }) => task ?? []),
  )) {
    const erased = tasks.flatMap((task) => erasedTask(task, cutoff) ?? []);
    if (erased.length === 0) continue;
    const written = await database.transaction(async (tx) => {
      const all = await writeTasks(tx, erased);
      await dropEarlierIntents(
        tx,
        erased.map(({ ref }) => ref),
      );
      await applyChanges(tx, erasure(core, { before: cutoff, tasks: erased.length }), processId);
      return all;
    });
    if (!written) return false;
  }
  return true;
}

const erasure = ({ store }: Core, data: Record<string, number>): Changes => ({
  events: [{ at: store.now(), type: ERASURE, actor: SIGNOFF, data }],
});

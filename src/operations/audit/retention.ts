import { ERASURE, erasedCall, erasedTask } from '../../rules/audit/erase.ts';
import type { StoredEvent } from '../../rules/audit/seal.ts';
import type { LedgerEvent } from '../../rules/changes.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { ENDED } from '../../rules/tasks/task.ts';
import { BEFORE_ALL_EVENTS, eventsBetween } from '../../store/events.ts';
import { callsAmong, inPages } from '../../store/records.ts';
import { lastSeal } from '../../store/seals.ts';
import { erasedThrough, setErasedThrough } from '../../store/setup.ts';
import { tasksOf } from '../../store/tasks.ts';
import { commit } from '../commit/commit.ts';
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
  const sealed = (await lastSeal(db))?.through ?? BEFORE_ALL_EVENTS;
  for (const endsAt = performance.now() + LONGEST_ROUND_MS; performance.now() < endsAt; ) {
    const page = await eventsBetween(db, (await erasedThrough(db)) ?? BEFORE_ALL_EVENTS, sealed);
    const young = page.findIndex(({ at }) => at >= cutoff);
    const old = young < 0 ? page : page.slice(0, young);
    const last = old.at(-1);
    if (!last) return;
    await eraseCalls(core, old, cutoff);
    await eraseTasks(core, old, cutoff);
    await setErasedThrough(db, last.seq);
  }
}

async function eraseCalls(core: Core, events: StoredEvent[], before: number): Promise<void> {
  for (const refs of inPages([...new Set(events.flatMap(({ call }) => call ?? []))])) {
    await commit(core, { agents: [], load: ({ db }) => callsAmong(db, refs) }, (calls) => {
      const erasedCalls = calls.flatMap((call) => erasedCall(call, before) ?? []);
      return { changes: { erasedCalls, events: erasure(core, before, 'calls', erasedCalls) } };
    });
  }
}

async function eraseTasks(core: Core, events: StoredEvent[], before: number): Promise<void> {
  const ends = events.filter(({ type }) => ENDED.some((state) => type === `task.${state}`));
  for (const page of inPages(ends)) {
    await commit(core, { agents: [], load: ({ db }) => tasksOf(db, page) }, (tasks) => {
      const erasedTasks = [...tasks.values()].flatMap((task) => erasedTask(task, before) ?? []);
      return { changes: { erasedTasks, events: erasure(core, before, 'tasks', erasedTasks) } };
    });
  }
}

const erasure = ({ store }: Core, before: number, kind: string, { length }: unknown[]): LedgerEvent[] =>
  length > 0 ? [{ at: store.now(), type: ERASURE, actor: SIGNOFF, data: { before, [kind]: length } }] : [];

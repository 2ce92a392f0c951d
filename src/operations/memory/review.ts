import { keyOf } from '../../audience/label.ts';
import type { Changes } from '../../rules/changes.ts';
import { merge } from '../../rules/changes.ts';
import { type Memory, memoryEvent } from '../../rules/memory/memory.ts';
import { confirmed, corrected, labelsFor } from '../../rules/memory/review.ts';
import type { Affected } from '../../rules/memory/tasks.ts';
import { flag, keepMemory } from '../../rules/memory/tasks.ts';
import { applyToTasks } from '../../rules/tasks/change.ts';
import type { Db } from '../../store/database/index.ts';
import { findMemory } from '../../store/memories.ts';
import { Problem } from '../../wire/problems.ts';
import { successorNames } from '../calls/supersede.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { loadAffected, newMemoryRef } from './remember.ts';

/** Someone else's memory gets the same answer as none. */
export async function ownMemory(db: Db, person: string, ref: string, now: number): Promise<Memory> {
  const memory = await findMemory(db, ref, now);
  if (memory?.owner === person && memory.current) return memory;
  throw new Problem('not_found', 'You have no such memory. It may have been corrected or forgotten.');
}

/** What only a memory's owner does to it. */
async function asOwner(
  core: Core,
  person: string,
  ref: string,
  rule: (memory: Memory, now: number, affected: Affected) => Changes,
): Promise<void> {
  const { agent } = await ownMemory(core.store.db, person, ref, core.store.now());
  async function load(tx: AgentTransaction) {
    const memory = await ownMemory(tx.db, person, ref, tx.now);
    return { memory, now: tx.now, affected: await loadAffected(tx, memory) };
  }
  await commit(core, { agents: [agent], load }, ({ memory, now, affected }) => ({
    changes: rule(memory, now, affected),
  }));
}

const amended = (memory: Memory, event: string, now: number): Changes => ({
  memories: [memory],
  events: [memoryEvent(memory, event, memory.owner, now)],
});

export const confirmMemory = (core: Core, person: string, ref: string) =>
  asOwner(core, person, ref, (memory, now) => amended(confirmed(memory, now), 'confirmed', now));

export const correctMemory = (core: Core, person: string, ref: string, text: string) =>
  asOwner(core, person, ref, (old, now, affected) =>
    keepMemory(corrected(old, newMemoryRef(), text, now), person, affected, () =>
      successorNames(core, old.agent),
    ),
  );

/** `scope` is the key of one of the labels that the memory may have. */
export const shareMemory = (core: Core, person: string, ref: string, scope: string) =>
  asOwner(core, person, ref, (memory, now) => {
    const label = labelsFor(core.rulebook, memory).find((one) => keyOf(one) === scope);
    if (!label) throw new Problem('forbidden', 'This memory cannot be shared there.');
    return amended({ ...memory, label }, 'shared', now);
  });

export const forgetMemory = (core: Core, person: string, ref: string) =>
  asOwner(core, person, ref, (memory, now, { tasks }) =>
    merge([
      applyToTasks(tasks, (task) => flag(task, `Memory ${ref} was forgotten. Do not use it.`)).changes,
      { forgotten: [memory], events: [memoryEvent(memory, 'forgotten', person, now)] },
    ]),
  );

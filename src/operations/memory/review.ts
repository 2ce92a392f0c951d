import { keyOf } from '../../audience/label.ts';
import { type Memory, memoryEvent } from '../../rules/memory/memory.ts';
import { confirmed, corrected, labelsFor } from '../../rules/memory/review.ts';
import { flag } from '../../rules/memory/tasks.ts';
import type { Db } from '../../store/database/index.ts';
import { deleteMemories, findMemory, readersOf, updateMemory } from '../../store/memories.ts';
import { lockOpenTasks } from '../../store/tasks.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';
import { fenced, type Turn } from '../core/turn.ts';
import { changeTasks } from '../tasks/situation.ts';
import { keep, newMemoryRef } from './remember.ts';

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
  work: (turn: Turn, memory: Memory) => Promise<void>,
): Promise<void> {
  const { agent } = await ownMemory(core.store.db, person, ref, core.store.now());
  await fenced(core, [agent], async (turn) => work(turn, await ownMemory(turn.tx, person, ref, turn.now)));
}

async function amend(turn: Turn, memory: Memory, event: string): Promise<void> {
  turn.quiet();
  await updateMemory(turn.tx, memory);
  turn.write({ events: [memoryEvent(memory, event, memory.owner, turn.now)] });
}

export const confirmMemory = (core: Core, person: string, ref: string) =>
  asOwner(core, person, ref, (turn, memory) => amend(turn, confirmed(memory, turn.now), 'confirmed'));

export const correctMemory = (core: Core, person: string, ref: string, text: string) =>
  asOwner(core, person, ref, (turn, old) =>
    keep(core, turn, corrected(old, newMemoryRef(), text, turn.now), person),
  );

/** `scope` is the key of one of the labels that the memory may have. */
export const shareMemory = (core: Core, person: string, ref: string, scope: string) =>
  asOwner(core, person, ref, (turn, memory) => {
    const label = labelsFor(core.rulebook, memory).find((one) => keyOf(one) === scope);
    if (!label) throw new Problem('forbidden', 'This memory cannot be shared there.');
    return amend(turn, { ...memory, label }, 'shared');
  });

export const forgetMemory = (core: Core, person: string, ref: string) =>
  asOwner(core, person, ref, async (turn, memory) => {
    const readers = await lockOpenTasks(turn.tx, { refs: await readersOf(turn.tx, memory) });
    await changeTasks(turn, readers, (task) => flag(task, `Memory ${ref} was forgotten. Do not use it.`));
    await deleteMemories(turn.tx, [memory]);
    turn.write({ events: [memoryEvent(memory, 'forgotten', person, turn.now)] });
  });

import { randomBytes } from 'node:crypto';
import { type Memory, memoryEvent, RESEND_WITHIN_MS, recordOf } from '../../rules/memory/memory.ts';
import { remember } from '../../rules/memory/remember.ts';
import { askAgain, flag, makePrivate, wasAsked } from '../../rules/memory/tasks.ts';
import { admit, type Caller } from '../../rules/standing.ts';
import { findCalls, openCalls } from '../../store/calls.ts';
import { addMemory, findMemory, memoriesSince, readersOf } from '../../store/memories.ts';
import { lockOpenTasks, lockTask } from '../../store/tasks.ts';
import type { MemoryRecord, MemoryRequest } from '../../wire/memory.ts';
import { successorNames } from '../calls/supersede.ts';
import type { Core } from '../core/core.ts';
import { found, refuseSecrets } from '../core/facts.ts';
import { fencedInLine, type Turn } from '../core/turn.ts';
import { changeTasks } from '../tasks/situation.ts';

export const newMemoryRef = (): string => `m-${randomBytes(10).toString('hex')}`;

export function storeMemory(core: Core, caller: Caller, request: MemoryRequest): Promise<MemoryRecord> {
  const { agent } = caller;
  const { task_id: taskId, supersedes } = request;
  refuseSecrets(core, request);
  return fencedInLine(core, agent, async (turn) => {
    const { tx, now } = turn;
    const standing = await turn.standing(agent);
    admit(standing, caller);
    const task = taskId === undefined ? undefined : found(await lockTask(tx, { agent, taskId }), 'task');
    const named = supersedes === undefined ? undefined : await findMemory(tx, supersedes, now);
    const old =
      supersedes === undefined ? undefined : found(named?.agent === agent ? named : undefined, 'memory');
    const { owner, text } = request;
    const recent = await memoriesSince(tx, { agent, owner, text }, now - RESEND_WITHIN_MS);
    const memory = remember({ standing, task, now }, newMemoryRef(), request, { old, recent });
    if (recent.includes(memory)) {
      turn.quiet();
      return recordOf(memory);
    }
    if (memory.label.level === 'private' && !standing.tainted) turn.write({ tainted: [agent] });
    await keep(core, turn, memory, agent);
    return recordOf(memory);
  });
}

/** Writes a new memory, with all that follows for the task that stored it and for those that it corrects. */
export async function keep(core: Core, turn: Turn, memory: Memory, actor: string): Promise<void> {
  const { tx, now } = turn;
  const { ref, agent, supersedes, task, label } = memory;
  await addMemory(tx, memory);
  turn.write({ events: [memoryEvent(memory, supersedes === null ? 'stored' : 'corrected', actor, now)] });

  const misled = new Set(supersedes === null ? [] : await readersOf(tx, memory));
  const secretive = label.level === 'private' ? task : null;
  const refs = secretive === null ? [...misled] : [...misled, secretive];
  if (refs.length === 0) return turn.quiet();
  const asked = await findCalls(tx, (await openCalls(tx, { tasks: [...misled] })).filter(wasAsked));
  await changeTasks(turn, await lockOpenTasks(tx, { refs }), (before) => {
    // The label narrows first, so that a call which is asked again is as private as its task.
    const situation = before.task.ref === secretive ? makePrivate(before) : before;
    if (!misled.has(before.task.ref)) return situation;
    const flagged = flag(situation, `Memory ${supersedes} was corrected by ${ref}. Recall again.`);
    return askAgain(flagged, asked, () => successorNames(core, agent));
  });
}

import { type Audience, maySee } from '../../audience/audience.ts';
import { APPROVERS, keyOf, type Label } from '../../audience/label.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import type { RecallRequest } from '../../wire/memory.ts';
import type { Ruling } from '../changes.ts';
import { merge } from '../changes.ts';
import { insidersOf } from '../rights.ts';
import { applyToTasks } from '../tasks/change.ts';
import type { Task } from '../tasks/task.ts';
import type { TaskFacts } from '../tasks/transition.ts';
import type { Memory } from './memory.ts';
import { makePrivate } from './tasks.ts';

/** Which of an agent's memories a task may read. */
export interface Reach {
  /** Those with one of these labels leave the task's own label as it is. */
  labels: Label[];
  /** All of this person's too, at the price of the task becoming private. */
  owner: string | undefined;
}

const PUBLIC: Label = { level: 'public' };
const WORKSPACE: Label = { level: 'workspace' };

/** `readers` are who reads the task's channel now, on each platform. */
export function reachOf(
  rulebook: Rulebook,
  { agent, owner, channel, label }: Task,
  readers: Audience[],
  audience: RecallRequest['audience'],
): Reach {
  const asksPrivately = audience === 'private' || label.level === 'private';
  const ofChannel: Label[] = channel === null ? [] : [{ level: 'channel', channel }];
  if (label.level !== 'channel') {
    const isInside = label.level !== 'private' || insidersOf(rulebook, agent).includes(owner);
    return {
      labels: [PUBLIC, WORKSPACE, ...ofChannel, ...(isInside ? [APPROVERS] : [])],
      owner: asksPrivately ? owner : undefined,
    };
  }
  // A trusted guest who joins later is shown what the task wrote, so it must hold nothing for members only.
  const admitsGuests = rulebook.config.channels[label.channel]?.outsiders === 'allowed';
  const labels = [PUBLIC, ...(admitsGuests ? [] : [WORKSPACE]), ...ofChannel];
  return {
    labels: labels.filter((one) => readers.every((reader) => maySee(reader, one, []))),
    owner: asksPrivately ? owner : undefined,
  };
}

/** Gives the task those of the memories that it may read, and notes the ones that are new to it. */
export function readMemories(
  facts: TaskFacts,
  reach: Reach,
  found: Memory[],
  readBefore: string[],
): Ruling & { memories: Memory[]; label: Label['level'] } {
  const { task, now } = facts;
  const { ref, agent } = task;
  const isOpenToTask = ({ label }: Memory) => reach.labels.some((one) => keyOf(one) === keyOf(label));
  const memories = found.filter((memory) => isOpenToTask(memory) || memory.owner === reach.owner);
  const narrows = task.label.level !== 'private' && !memories.every(isOpenToTask);
  const unread = memories.map((memory) => memory.ref).filter((memory) => !readBefore.includes(memory));
  const changes = merge([
    narrows && applyToTasks([facts], makePrivate).changes,
    unread.length > 0 && {
      readings: unread.map((memory) => ({ memory, task: ref })),
      events: [
        { at: now, type: 'memory.recalled', actor: agent, agent, task: ref, data: { memories: unread } },
      ],
    },
  ]);
  return { changes, memories, label: narrows ? 'private' : task.label.level };
}

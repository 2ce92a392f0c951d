import { type Call, type CallHead, isUnclaimed } from '../calls/call.ts';
import { type Replacement, supersede } from '../calls/supersede.ts';
import type { Changes } from '../changes.ts';
import { merge, SIGNOFF } from '../changes.ts';
import { applyToTasks } from '../tasks/change.ts';
import { eachCall, including, move, type TaskFacts } from '../tasks/transition.ts';
import type { Memory } from './memory.ts';
import { memoryEvent } from './memory.ts';

const MOST_FLAGS = 20;

/** An older card may stand where the memory is hidden, so this speaks of no memory and no person. */
const WHY = 'Something that the task relied on has changed';

/** The task has read, stored or been told something private, so all that it writes from now on is its owner's alone. */
export function makePrivate(facts: TaskFacts, actor = facts.task.agent): TaskFacts {
  const { agent, owner, label } = facts.task;
  if (label.level === 'private') return facts;
  return move(including(facts, { tainted: [agent] }), {
    actor,
    event: 'made_private',
    task: { label: { level: 'private', person: owner } },
  });
}

/** Tells the task's worker, through its record and its next heartbeat. */
export function flag(facts: TaskFacts, words: string): TaskFacts {
  const flags = [...(facts.task.execution.flags ?? []), words].slice(-MOST_FLAGS);
  return move(facts, { actor: SIGNOFF, event: 'flagged', execution: { flags } });
}

/** What people were asked while the task believed something else, they are asked again. */
const askAgain = (
  facts: TaskFacts,
  asked: Call[],
  names: () => Pick<Replacement, 'ref' | 'callId'>,
): TaskFacts =>
  eachCall(facts, (head) => {
    const document = asked.find(({ ref }) => ref === head.ref)?.document;
    if (!document || !wasAsked(head)) return false;
    return supersede({ ...head, document }, facts, {
      ...names(),
      by: SIGNOFF,
      why: WHY,
      mustAsk: true,
    });
  });

export const wasAsked = (call: CallHead): boolean => isUnclaimed(call) && call.progress.ask !== undefined;

/** The open tasks that a new memory bears on. */
export interface Affected {
  /** The task that stores it, and those that read a version which it corrects. */
  tasks: TaskFacts[];
  misled: string[];
  /** The calls of the misled that people were asked about. */
  asked: Call[];
}

/** Stores a new memory, with all that follows for those tasks. */
export function keepMemory(
  memory: Memory,
  actor: string,
  { tasks, misled, asked }: Affected,
  names: () => Pick<Replacement, 'ref' | 'callId'>,
): Changes {
  const { ref, supersedes, label, createdAt } = memory;
  const event = memoryEvent(memory, supersedes === null ? 'stored' : 'corrected', actor, createdAt);
  const secretive = label.level === 'private' ? memory.task : null;
  const touched = tasks.filter(({ task }) => task.ref === secretive || misled.includes(task.ref));
  const { changes } = applyToTasks(touched, (before) => {
    // The label narrows first, so that a call which is asked again is as private as its task.
    const facts = before.task.ref === secretive ? makePrivate(before) : before;
    if (!misled.includes(before.task.ref)) return facts;
    return askAgain(flag(facts, `Memory ${supersedes} was corrected by ${ref}. Recall again.`), asked, names);
  });
  return merge([{ memories: [memory], events: [event] }, changes]);
}

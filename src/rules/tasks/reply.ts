import type { Label } from '../../audience/label.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { digestOf } from '../../policy/digest.ts';
import { Problem } from '../../wire/problems.ts';
import { MAX_WORDS_LENGTH } from '../../wire/tasks.ts';
import type { Changes } from '../changes.ts';
import { draw } from '../jobs.ts';
import { CONTEXT_LASTS_MS, type Message } from '../memory/message.ts';
import { makePrivate } from '../memory/tasks.ts';
import { maySteer } from '../rights.ts';
import { isActive, receiptsOf, repliesOf, type Task } from './task.ts';
import { including, type TaskFacts } from './transition.ts';

/** So one answer to the worker holds them all. */
export const MOST_UNRECEIVED = 50;

/** What a person tells a task. */
export interface Telling {
  ref: string;
  /** The same key twice in a row is one reply, as from a double tap. */
  key?: string | undefined;
  person: string;
  text: string;
  /** The channel in which it was typed, or null for a direct chat. */
  channel: string | null;
}

type Addressed = Pick<TaskFacts, 'agentState' | 'task' | 'now'>;
type Addressee = Pick<Task, 'agent' | 'owner' | 'requester' | 'label' | 'channel'> & { active: boolean };

/** Why this person cannot tell the task anything from there, if that is so. */
export function objectionToReply(
  rulebook: Rulebook,
  task: Addressee,
  { person, channel }: Pick<Telling, 'person' | 'channel'>,
): Problem | undefined {
  const { owner, requester, label } = task;
  if (label.level === 'private' && (label.person !== person || channel !== null))
    return new Problem('not_found', 'There is no such task.');
  if (person !== requester && !maySteer(rulebook, person, task, 'approvers'))
    return new Problem('forbidden', 'Only a task’s owner, an approver or an admin can tell it something.');
  if (!task.active) return new Problem('conflict', 'The task is no longer at work.');
  // The worker may repeat it wherever the task posts, and a private task is its owner's.
  if (channel === null ? person === owner : channel === task.channel) return undefined;
  return new Problem(
    'forbidden',
    task.channel === null
      ? `Only ${owner} can tell this task something, in a direct chat.`
      : `Say it in ${task.channel}, whose readers may see what the agent makes of it.`,
  );
}

function refuseUnlessMay({ agentState, task }: Addressed, telling: Telling): void {
  const objection = objectionToReply(agentState.rulebook, { ...task, active: isActive(task) }, telling);
  if (objection) throw objection;
}

/** A reply is conversation context. It permits nothing, changes no intent and voids no approval. */
export function tell(facts: Addressed, telling: Telling): { task: Task; changes: Changes } {
  const { ref, key, person, text, channel } = telling;
  const { task: before, now } = facts;
  const { told, received, key: lastKey } = repliesOf(before);
  if (key !== undefined && key === lastKey) return { task: before, changes: {} };
  refuseUnlessMay(facts, telling);
  if (text === '' || text.length > MAX_WORDS_LENGTH)
    throw new Problem('invalid_request', `A reply has from 1 to ${MAX_WORDS_LENGTH} characters.`);
  if (told - received >= MOST_UNRECEIVED)
    throw new Problem('too_many_pending', `It has yet to take ${MOST_UNRECEIVED} earlier replies.`);

  const label: Label = channel === null ? { level: 'private', person } : { level: 'channel', channel };
  const number = told + 1;
  const execution = { ...before.execution, replies: { told: number, received, key }, toldSinceLease: true };
  const task = { ...before, version: before.version + 1, execution };
  const { agent, owner } = task;
  const message: Message = {
    ...{ ref, agent, owner, text, label, number },
    task: task.ref,
    sender: person,
    createdAt: now,
    expiresAt: now + CONTEXT_LASTS_MS,
  };
  const data = { message: ref, digest: digestOf([ref, text]) };
  const changes: Changes = {
    // A session's calls look for replies in the cached task, which only a new epoch makes other replicas read again.
    ...(task.origin === 'session' || channel === null ? { tasks: [task] } : { renewed: [task] }),
    messages: [message],
    events: [{ at: now, type: 'task.told', actor: person, agent, task: task.ref, data }],
    // The receipt is posted at once, so that it stands above whatever the agent does about it.
    jobs: [draw('told', `${task.ref}/${number}`, agent)],
  };
  return { task, changes };
}

/** What is typed in a direct chat makes the task private. */
export function tellPrivately(before: TaskFacts, telling: Telling): TaskFacts {
  refuseUnlessMay(before, telling);
  const facts = makePrivate(before, telling.person);
  const { task, changes } = tell(facts, telling);
  return including({ ...facts, task }, changes);
}

/** The task once its worker has the replies up to this number, with what tells their senders so. */
export function received(task: Task, last: number, now: number): { task: Task; changes: Changes } {
  const { ref, agent, execution } = task;
  const before = repliesOf(task);
  // Taken on trust, such a number would confirm later replies that nobody had read.
  if (last > before.told)
    throw new Problem(
      'invalid_request',
      `last_message is ${last}, but the task has had ${before.told} replies.`,
    );
  if (last <= before.received) return { task, changes: {} };
  const event = { at: now, type: 'message.received', actor: agent, agent, task: ref, data: { last } };
  return {
    task: { ...task, execution: { ...execution, replies: { ...before, received: last } } },
    changes: { events: [event], jobs: receiptsOf(task, last) },
  };
}

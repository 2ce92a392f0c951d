import { randomUUID } from 'node:crypto';
import type { Message } from '../../rules/memory/message.ts';
import { MOST_UNRECEIVED, received, type Telling, tell, tellPrivately } from '../../rules/tasks/reply.ts';
import { repliesOf, type Task } from '../../rules/tasks/task.ts';
import { deleteDraft, insertDraft, repliesAfter } from '../../store/messages.ts';
import { findTask, type TaskKey } from '../../store/tasks.ts';
import type { Reply } from '../../wire/calls.ts';
import { isoTime } from '../../wire/primitives.ts';
import { found, Problem } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import { cachedAgent, factsAbout } from '../commit/facts.ts';
import { lookUp, lookUpTask } from '../commit/lookups.ts';
import type { Core } from '../core/core.ts';
import { refuseSecrets, scrubbed } from '../secrets.ts';
import { changeTask } from './change.ts';

const DRAFT_LASTS_MS = 3_600_000;

export async function tellTask(core: Core, key: TaskKey, words: Omit<Telling, 'ref'>): Promise<void> {
  refuseSecrets(core, words.text);
  const telling = { ref: randomUUID(), ...words };
  if (telling.channel === null)
    return void (await changeTask(core, key, (facts) => tellPrivately(facts, telling)));
  const { agent, taskId } = 'agent' in key ? key : found(await findTask(core.store.db, key), 'task');
  await commit(core, factsAbout({ agent, taskId }), (facts) =>
    tell({ ...facts, task: found(facts.task, 'task') }, telling),
  );
}

/** The task with this ref, if it lives in this channel, whose readers may then all know of it. */
export async function taskInChannel(
  core: Core,
  ref: string,
  channel: string,
): Promise<Pick<Task, 'agent' | 'taskId'> | undefined> {
  const task = await findTask(core.store.db, { ref });
  const isHere = task?.channel === channel && task.label.level !== 'private';
  return isHere ? { agent: task.agent, taskId: task.taskId } : undefined;
}

/** The task's replies after this number, in order. It costs no read when there are none. */
export async function readReplies(core: Core, task: Task, after: number): Promise<Message[]> {
  const { told } = repliesOf(task);
  if (told <= after) return [];
  return lookUp(core, task.agent, `replies ${task.ref} ${after} ${told}`, (db) =>
    repliesAfter(db, task.ref, after, MOST_UNRECEIVED),
  );
}

/** The replies that no worker has had, which count as received from now on. Of two requests, only one gets each. */
export async function takeReplies(core: Core, seen: Task): Promise<Message[]> {
  const replies = await readReplies(core, seen, repliesOf(seen).received);
  const last = replies.at(-1)?.number;
  if (!last) return [];
  const { after } = await commit(core, factsAbout({ agent: seen.agent, taskId: seen.taskId }), (facts) => {
    const before = found(facts.task, 'task');
    const isAtWork = before.state === 'running' && before.execution.lease === seen.execution.lease;
    const { task, changes } = received(before, isAtWork ? last : 0, facts.now);
    if (task === before) return { changes, after: last };
    const renewed = [{ ...task, version: task.version + 1 }];
    return { changes: { ...changes, renewed }, after: repliesOf(before).received };
  });
  return replies.filter(({ number }) => (number ?? 0) > after);
}

/** For a coding session, which has no heartbeat. The call that it has just made has vouched for the cached task. */
export async function takeSessionReplies(core: Core, agent: string, taskId: string): Promise<Reply[]> {
  const task = (await cachedAgent(core, agent)).tasks.get(taskId) ?? (await lookUpTask(core, agent, taskId));
  return task ? (await takeReplies(core, task)).map(replyOf) : [];
}

export const replyOf = ({ sender, text, createdAt }: Message): Reply => ({
  from: sender ?? '',
  text,
  at: isoTime(createdAt),
});

/** Keeps what a person typed while they choose what it is for, since no button carries text. Returns its ref. */
export async function keepDraft(core: Core, person: string, text: string): Promise<string> {
  const { db } = core.store;
  const ref = randomUUID();
  await insertDraft(db, {
    ref,
    person,
    text: scrubbed(core, text),
    expiresAt: core.store.now() + DRAFT_LASTS_MS,
  });
  return ref;
}

/** A draft is used once. If that is refused, the person may still choose something else. */
export async function useDraft<T>(
  core: Core,
  person: string,
  ref: string,
  use: (text: string) => Promise<T>,
): Promise<T> {
  const { db } = core.store;
  const draft = await deleteDraft(db, ref, person, core.store.now());
  if (!draft) throw new Problem('not_found', 'Those words were already sent, or are over an hour old.');
  return use(draft.text).catch(async (error) => {
    if (error instanceof Problem) await insertDraft(db, draft);
    throw error;
  });
}

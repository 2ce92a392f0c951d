import { randomUUID } from 'node:crypto';
import { isOpen } from '../../rules/calls/call.ts';
import { recordOf as recordOfCall } from '../../rules/calls/record.ts';
import { type AgentState, admit, type Caller, writingLabel } from '../../rules/facts.ts';
import type { TaskRule } from '../../rules/tasks/change.ts';
import { refuseIfWider, revise } from '../../rules/tasks/intent.ts';
import { refuseIfStopped, requireLease } from '../../rules/tasks/lease.ts';
import { MOST_UNRECEIVED } from '../../rules/tasks/reply.ts';
import { repliesOf } from '../../rules/tasks/task.ts';
import { acquire, finish, release } from '../../rules/tasks/work.ts';
import { findCalls, openCalls } from '../../store/calls.ts';
import type {
  FinishRequest,
  IntentRequest,
  LeaseRecord,
  LeaseRequest,
  TaskRecord,
} from '../../wire/tasks.ts';
import type { Core } from '../core/core.ts';
import { refuseSecrets, scrubbed } from '../secrets.ts';
import { changeTask } from './change.ts';
import { recordOfTask } from './read.ts';
import { readReplies, replyOf } from './replies.ts';

/** What an agent does to a task of its own. */
async function work(core: Core, caller: Caller, taskId: string, rule: TaskRule) {
  const facts = await changeTask(core, { agent: caller.agent, taskId }, (before) => {
    admit(before.agentState, caller);
    return rule(before);
  });
  const holds = facts.agentState.holds.filter((hold) => !facts.changes.lifted?.includes(hold));
  return { ...facts, record: await recordOfTask(core, facts.task, holds) };
}

const leaseMsOf = (agentState: AgentState, caller: Caller): number => admit(agentState, caller).lease;

export async function leaseTask(
  core: Core,
  caller: Caller,
  taskId: string,
  request: LeaseRequest,
): Promise<LeaseRecord> {
  const lease = randomUUID();
  const { record, task, calls, moreCalls, agentState } = await work(core, caller, taskId, (facts) =>
    acquire(facts, request, lease, leaseMsOf(facts.agentState, caller)),
  );
  const open = moreCalls ? await openCalls(core.store.db, { tasks: [task.ref] }) : calls.filter(isOpen);
  const unsettled = await findCalls(core.store.db, open);
  const { told, received } = repliesOf(task);
  const replies = await readReplies(core, task, Math.max(0, received - MOST_UNRECEIVED));
  return {
    ...record,
    lease,
    lease_ms: leaseMsOf(agentState, caller),
    unsettled_calls: unsettled.map(recordOfCall),
    earlier_messages: replies.filter(({ number }) => (number ?? 0) <= received).map(replyOf),
    last_message: received,
    messages_waiting: told - received,
  };
}

export async function releaseTask(
  core: Core,
  caller: Caller,
  taskId: string,
  lease: string,
): Promise<TaskRecord> {
  return (await work(core, caller, taskId, (facts) => release(facts, lease))).record;
}

export async function finishTask(
  core: Core,
  caller: Caller,
  taskId: string,
  request: FinishRequest,
): Promise<TaskRecord> {
  const clean = scrubbed(core, request);
  return (await work(core, caller, taskId, (facts) => finish(facts, clean))).record;
}

export async function narrowIntent(
  core: Core,
  caller: Caller,
  taskId: string,
  { lease, ...revision }: IntentRequest,
): Promise<TaskRecord> {
  refuseSecrets(core, revision);
  const { record } = await work(core, caller, taskId, (facts) => {
    const { agentState, task, now } = facts;
    refuseIfStopped(task);
    if (task.execution.attempt > 0) requireLease(task, lease, now);
    refuseIfWider(task.intent, revision);
    return revise(facts, caller.agent, revision, writingLabel(agentState, task));
  });
  return record;
}

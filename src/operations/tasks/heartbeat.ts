import { cutoffOver } from '../../rules/cutoffs.ts';
import { type AgentState, admit, type Caller } from '../../rules/facts.ts';
import { EVERY_AGENT, holdOn } from '../../rules/holds.ts';
import { received } from '../../rules/tasks/reply.ts';
import { repliesOf, type Task } from '../../rules/tasks/task.ts';
import { heartbeat } from '../../rules/tasks/work.ts';
import { CLAIMED, openCalls } from '../../store/calls.ts';
import { found } from '../../wire/problems.ts';
import type { HeartbeatRecord, HeartbeatRequest } from '../../wire/tasks.ts';
import { commit } from '../commit/commit.ts';
import { factsAbout } from '../commit/facts.ts';
import { lookUp } from '../commit/lookups.ts';
import type { Core } from '../core/core.ts';
import { topics, type Wait } from '../core/signals.ts';
import { refuseSecrets } from '../secrets.ts';
import { advanceTask } from './change.ts';
import { lookAtTask, recordOfTask } from './read.ts';
import { readReplies, replyOf, takeReplies } from './replies.ts';

interface Seen {
  agentState: AgentState;
  task: Task;
}

/** Renews the lease. With a wait, then holds for up to half the lease until there is news for the worker. */
export async function beat(
  core: Core,
  caller: Caller,
  taskId: string,
  request: HeartbeatRequest,
  wait?: Wait,
): Promise<HeartbeatRecord> {
  refuseSecrets(core, request);
  const renewed = await renew(core, caller, taskId, request);
  const leaseMs = admit(renewed.agentState, caller).lease;
  const signal = (seen: Seen) => signalOf(seen, request.lease);

  const watched = [topics.task(renewed.task.ref), topics.holds(caller.agent), topics.holds(EVERY_AGENT)];
  const hasNews = (seen: Seen) =>
    signal(seen) !== null ||
    repliesOf(seen.task).told > (request.last_message ?? repliesOf(seen.task).received) ||
    seen.task.version !== renewed.task.version ||
    seen.task.intent.version > (request.intent_version ?? Number.POSITIVE_INFINITY);
  const seen = wait
    ? await core.signals.until(
        watched,
        { ...wait, ms: Math.min(wait.ms, leaseMs / 2) },
        () => lookAtTask(core, caller, taskId),
        hasNews,
      )
    : renewed;
  const { state, intent, flags } = await recordOfTask(core, seen.task, seen.agentState.holds);
  // A worker that is to stop leaves them for the next.
  const replies =
    signal(seen) === null && !wait?.signal?.aborted ? await repliesFor(core, seen.task, request) : [];
  return {
    state,
    signal: signal(seen),
    intent_version: intent.version,
    flags,
    messages: replies.map(replyOf),
    last_message: replies.at(-1)?.number ?? undefined,
    lease_ms: leaseMs,
  };
}

/** A worker that says which it has confirms them with its next heartbeat. For any other, sending them is all there is. */
const repliesFor = (core: Core, task: Task, { last_message }: HeartbeatRequest) =>
  last_message === undefined ? takeReplies(core, task) : readReplies(core, task, last_message);

async function renew(core: Core, caller: Caller, taskId: string, request: HeartbeatRequest): Promise<Seen> {
  const { agent } = caller;
  const ref = request.step === undefined ? undefined : (await lookAtTask(core, caller, taskId)).task.ref;
  const calls = ref
    ? await lookUp(core, agent, `calls ${ref}`, (db) => openCalls(db, { tasks: [ref], states: CLAIMED }, 1))
    : [];
  const seen = await commit(core, factsAbout({ agent, taskId }), ({ agentState, now, task }) => {
    const before = { agentState, now, calls, task: found(task, 'task') };
    const { lease } = admit(agentState, caller);
    const next = cutoffOver(before.task, agentState.cutoffs) ? undefined : heartbeat(before, request, lease);
    if (!next) return { agentState, task: before.task, changes: {} };
    const { task: renewed, changes } = received(next, request.last_message ?? 0, now);
    return { agentState, task: renewed, changes: { renewed: [renewed], ...changes } };
  });
  if (!cutoffOver(seen.task, seen.agentState.cutoffs)) return seen;
  // A worker that winds down still needs its lease, so its task does not wait for the cutoff's job.
  await advanceTask(core, seen.task.ref);
  return renew(core, caller, taskId, request);
}

function signalOf({ agentState, task }: Seen, lease: string): HeartbeatRecord['signal'] {
  if (task.execution.cancelledBy) return 'cancel';
  if (task.state !== 'running' || task.execution.lease !== lease) return 'stop';
  return holdOn(agentState.holds, { agent: task.agent, task }) ? 'pause' : null;
}

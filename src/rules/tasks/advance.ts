import { digestOf } from '../../policy/digest.ts';
import { matchesPattern } from '../../policy/patterns.ts';
import { Problem } from '../../wire/problems.ts';
import { isInDoubt, isInFlight } from '../calls/call.ts';
import { lose } from '../calls/lapse.ts';
import { SIGNOFF } from '../changes.ts';
import { cancelledTask, cutOff, cutoffOver } from '../cutoffs.ts';
import { holdOn, place } from '../holds.ts';
import { refusalOf } from './lease.ts';
import { isCancellable, needsPerson } from './task.ts';
import { cutOffCalls, eachCall, including, move, type TaskFacts } from './transition.ts';
import { isWorkersOwn } from './work.ts';

const VERIFY_WITHIN_MS = 24 * 3_600_000;
const MINUTE_MS = 60_000;

/** Moves a task as far as its calls let it go. */
export function advance(facts: TaskFacts): TaskFacts {
  const { task, calls } = facts;
  const { state, execution } = task;
  const inFlight = calls.some(isInFlight);
  const doubts = calls.filter((call) => isInDoubt(call) && !isInFlight(call));
  const reconcile = () => {
    const because = 'A write may or may not have happened, and a person must record which';
    return move(facts, { actor: SIGNOFF, to: 'reconciliation_required', execution: { because } });
  };

  switch (state) {
    case 'ready':
    case 'running':
      // Its calls' own alerts are enough, since no worker would take a session up again.
      if (task.origin === 'session') return facts;
      // A worker can still report late on its own writes, but never on one that Signoff made.
      return !inFlight && doubts.some(({ terms }) => terms.runBy !== 'agent') ? reconcile() : facts;
    case 'cancel_requested':
      if (inFlight) return facts;
      return doubts.length > 0 ? reconcile() : cancelled(facts);
    case 'verifying':
      if (inFlight) return facts;
      return doubts.length > 0 ? reconcile() : verify(facts);
    case 'reconciliation_required':
      if (inFlight || doubts.length > 0) return facts;
      if (execution.cancelledBy) return cancelled(facts);
      if (execution.finished) return verify(move(facts, { actor: SIGNOFF, to: 'verifying' }));
      return move(facts, { actor: SIGNOFF, to: 'ready', execution: { lease: undefined } });
    default:
      return facts;
  }
}

const cancelled = (facts: TaskFacts): TaskFacts =>
  move(facts, {
    actor: SIGNOFF,
    to: 'cancelled',
    execution: { because: `${facts.task.execution.cancelledBy} cancelled it` },
  });

/** A task is Verified only when its definition of done is. With none, it is Completed. */
function verify(facts: TaskFacts): TaskFacts {
  const { task, now, verifiedTools } = facts;
  const { done_when } = task.intent;
  const end = (to: 'succeeded' | 'failed', because?: string) =>
    move(facts, { actor: SIGNOFF, to, execution: { because } });

  if (task.execution.finished?.outcome === 'failed')
    return end('failed', `${task.agent} says that it failed`);
  if (done_when === undefined) return end('succeeded');
  if (typeof done_when === 'string') {
    if (task.deadline === null) {
      return move(facts, {
        actor: SIGNOFF,
        event: 'awaits_check',
        task: { deadline: now + VERIFY_WITHIN_MS },
      });
    }
    return now < task.deadline ? facts : end('succeeded', 'Nobody checked it against its definition of done');
  }
  if (!done_when.verified.every((pattern) => verifiedTools.some((tool) => matchesPattern(pattern, tool)))) {
    const execution = { because: 'Its definition of done names a tool with no verified call' };
    return move(facts, { actor: SIGNOFF, to: 'failed', data: { verified: false }, execution });
  }
  const data = { verified: true, postcondition: digestOf(done_when) };
  return move(facts, { actor: SIGNOFF, to: 'succeeded', data, execution: { verified: { by: SIGNOFF } } });
}

/** A person checks a finished task against a definition of done that is written in words. */
export function confirm(facts: TaskFacts, person: string, done: boolean, evidence: string): TaskFacts {
  const { task } = facts;
  if (task.state !== 'verifying' || !needsPerson(task)) throw refusalOf(task);
  if (evidence === '') throw new Problem('invalid_request', 'Say what you checked.');
  const data = { verified: done, evidence: digestOf(evidence) };
  const because = `${person} found it ${done ? 'done' : 'not done'}`;
  const execution = { because, verified: { by: person, evidence } };
  return move(facts, { actor: person, to: done ? 'succeeded' : 'failed', data, execution });
}

/** Blocks new effects and closes open approvals. `advance` then waits for a safe point. */
export function cancel(facts: TaskFacts, person: string): TaskFacts {
  if (!isCancellable(facts.task)) return facts;
  return cutOffCalls(requestCancel(facts, person), {
    kind: 'cancel',
    by: person,
    because: cancelledTask(person),
  });
}

function requestCancel(facts: TaskFacts, person: string): TaskFacts {
  const { task } = facts;
  return move(facts, {
    actor: person,
    to: 'cancel_requested',
    task: { deadline: task.state === 'running' ? task.deadline : null },
    execution: { cancelledBy: person, cancelNotice: noticeOfCancel(facts, person) },
  });
}

/** Does to the task and its calls what the agent's stored cutoffs have yet to, as of their time. */
export function catchUp(facts: TaskFacts): TaskFacts {
  const { agentState, task, now } = facts;
  const cutoff = cutoffOver(task, agentState.cutoffs);
  const stopped = cutoff ? { ...requestCancel({ ...facts, now: cutoff.at }, cutoff.by), now } : facts;
  return eachCall(stopped, (call) => cutOff(call, agentState.cutoffs, task));
}

/**
 * Whoever started a task is told when someone else cancels it: the person who asked in chat, or for whom its agent
 * made it. A command may cancel thousands, so all of a minute's share one message.
 */
function noticeOfCancel({ agentState, task, now }: TaskFacts, person: string): number | undefined {
  const { origin, owner, label, intent } = task;
  const isForThem =
    label.level === 'private' ||
    owner !== agentState.rulebook.agent(task.agent)?.owner ||
    task.requester !== null;
  const started = origin === 'chat' || (origin === 'agent' && isForThem);
  const wantsWord = intent.notify !== 'none' && intent.notify !== 'problems';
  return started && wantsWord && owner !== person ? now - (now % MINUTE_MS) : undefined;
}

/** The lease has ended with no word from the worker. */
export function loseLease(facts: TaskFacts): TaskFacts {
  const because = 'Its worker’s lease ran out';
  const { agentState, task, now, environmentLives } = facts;
  const { agent, environment, execution } = task;
  const lost = eachCall(facts, (call) => isWorkersOwn(call) && lose(call, facts, because));
  // No other worker gets the task until each of this one's writes is in doubt. The next sweep goes on.
  if (facts.moreCalls && facts.calls.some(isWorkersOwn)) return lost;
  if (task.state === 'cancel_requested')
    return move(lost, { actor: SIGNOFF, event: 'lease_lost', task: { deadline: null } });

  const held = holdOn(agentState.holds, { agent, task }) !== undefined;
  const silenced = agentState.holds.some(({ kind, target }) => kind === 'silence' && target === environment);
  const silence =
    environment === null || environmentLives || silenced
      ? {}
      : place(
          { kind: 'silence', scope: 'environment', target: environment, agent, by: SIGNOFF, at: now },
          agentState.namingKey,
        );
  // A worker that stopped because it was told to has not failed.
  const losses = execution.losses + (held ? 0 : 1);
  const exhausted = losses >= (agentState.rulebook.agent(agent)?.max_attempts ?? 0);
  return move(including(lost, silence), {
    actor: SIGNOFF,
    to: exhausted ? 'planned' : 'ready',
    data: { lease_lost: true },
    execution: {
      lease: undefined,
      losses,
      ...(exhausted
        ? { blocked: 'attempts', because: `It lost its worker ${losses === 1 ? 'once' : `${losses} times`}` }
        : { because }),
    },
  });
}

/** Lets a planned task start: a person gives it more attempts, or its turn in a queue has come. */
export function makeReady(facts: TaskFacts, actor: string): TaskFacts {
  if (facts.task.state !== 'planned') throw refusalOf(facts.task);
  return move(facts, { actor, to: 'ready', execution: { blocked: undefined, losses: 0 } });
}

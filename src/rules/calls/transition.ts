import { masked } from '../../audience/mask.ts';
import type { CallState } from '../../wire/calls.ts';
import type { Problem } from '../../wire/problems.ts';
import type { Ruling } from '../changes.ts';
import { type Changes, type LedgerEvent, merge } from '../changes.ts';
import type { Facts } from '../facts.ts';
import { draw, type Job, PRIORITY, type Priority, redraw } from '../jobs.ts';
import { redrawsOf } from '../tasks/task.ts';
import { didNotRun } from './budget.ts';
import { type Call, type CallHead, isInDoubt, isInFlight, isWrite, type Progress } from './call.ts';

/** A ruling about one call, which is given as it will then be. */
export interface CallRuling<C extends CallHead = Call> extends Ruling {
  call: C;
}

const NEXT: Record<CallState, CallState[]> = {
  // The last two end a question and a hand-off.
  pending: ['allowed', 'denied', 'expired', 'cancelled', 'superseded', 'completed', 'handed_off'],
  // The last two only when a backup is restored: the call may have run since.
  allowed: ['running', 'expired', 'cancelled', 'superseded', 'unknown', 'failed'],
  running: ['completed', 'verified', 'failed', 'unknown'],
  unknown: ['completed', 'verified', 'failed'],
  completed: ['verified', 'failed'],
  verified: [],
  failed: [],
  denied: [],
  expired: [],
  cancelled: [],
  superseded: [],
  handed_off: [],
};

export type When = Pick<Facts, 'now' | 'task'>;

export interface Move {
  actor: string;
  to?: CallState;
  progress?: Partial<Progress>;
  /** The event's name when the state stays the same. */
  event?: string;
  data?: Record<string, unknown>;
}

/** The one way in which a call changes: its next version, the event that says so and the jobs that follow. */
export function move<C extends CallHead>(before: C, { now, task }: When, step: Move): CallRuling<C> {
  const state = step.to ?? before.state;
  const moved = state !== before.state;
  if (moved && !NEXT[before.state].includes(state))
    throw new Error(`A ${before.state} call cannot become ${state}`);

  const progress = Object.assign({}, before.progress, step.progress);
  const call: C = { ...before, state, progress, version: before.version + 1, changedAt: now };
  if (isInDoubt(call) && !isInFlight(call) && !progress.sent?.includes('alert')) {
    progress.sent = [...(progress.sent ?? []), 'alert'];
  }

  const jobs = redrawsOfCall(call);
  if (moved && needsRunner(call)) jobs.push(runOf(call));
  if (moved && isWatched(call)) jobs.push({ first: true, ...runOf(call) });
  if (isInDoubt(before) !== isInDoubt(call) && isWrite(call))
    jobs.push({ kind: 'warn', subject: call.ref, agent: call.agent });
  if (moved && before.state === 'pending') jobs.push(...redrawOf(task));
  // A running task's worker sees for itself what became of its calls, unless only a person can settle one.
  if (task && (task.state !== 'running' || isInDoubt(call)))
    jobs.push({ kind: 'advance', subject: task.ref, agent: call.agent });

  const data = { was: moved ? before.state : undefined, because: step.progress?.because, ...step.data };
  const event = eventOf(call, moved ? state : (step.event ?? 'changed'), step.actor, now, data);
  const refunded = moved && progress.charged && didNotRun(call) ? [call.ref] : undefined;
  return { call, changes: { calls: [call], events: [event], jobs, refunded } };
}

/** A new call's first version. */
export function begin(call: Call, { task }: When, actor: string): CallRuling {
  const { digest, snapshot } = call.terms;
  const jobs: Job[] = [];
  if (call.progress.ask) jobs.push({ first: true, ...draw('call', call.ref, call.agent, priorityOf(call)) });
  if (call.state === 'pending') jobs.push(...redrawOf(task));
  if (needsRunner(call)) jobs.push({ ...runOf(call), first: true });
  const { tool, entry } = toolInLedger(call, task);
  const data = {
    tool,
    entry,
    // The config, which is sealed, has the schema of each tool that an agent runs, but not an MCP server's.
    schema: call.terms.runBy === 'agent' ? undefined : call.terms.tool?.schema,
    digest,
    mode: snapshot.approval_mode,
    rule: snapshot.matched_rule,
    rule_name: snapshot.rule_name,
    policy: snapshot.policy_version,
    grant: snapshot.approval_mode === 'grant' ? call.terms.spent : undefined,
    replaces: call.terms.replaces?.ref,
    omitted: call.terms.omitted,
  };
  return {
    call,
    changes: { calls: [call], events: [eventOf(call, call.state, actor, call.createdAt, data)], jobs },
  };
}

/** A name that matched a pattern is agent text, so the ledger gets the pattern. A coding session's plain tool names are safe. */
function toolInLedger(
  { terms: { tool, snapshot } }: Call,
  task: When['task'],
): { tool: string | undefined; entry?: string } {
  const name = snapshot.tool;
  if (!tool || tool.name === name) return { tool: tool?.name };
  const isFit =
    task?.origin === 'session' &&
    snapshot.data_label !== 'private' &&
    /^[\w.:/-]+$/.test(name) &&
    masked(name) === name;
  return isFit ? { tool: name, entry: tool.name } : { tool: tool.name };
}

export const unchanged = <C extends CallHead>(call: C): CallRuling<C> => ({ call, changes: {} });

/** Refuses, and puts the attempt on record. */
export const refuseOnRecord = (
  call: Call,
  actor: string,
  now: number,
  attempt: string,
  refusal: Problem,
): CallRuling => ({
  call,
  refusal,
  changes: { events: [eventOf(call, 'refused', actor, now, { attempt, code: refusal.code })] },
});

export const withChanges = (ruling: CallRuling, more: Changes): CallRuling => ({
  ...ruling,
  changes: merge([ruling.changes, more]),
});

export function eventOf(
  call: Pick<Call, 'ref' | 'agent' | 'task'>,
  name: string,
  actor: string,
  at: number,
  data?: LedgerEvent['data'],
): LedgerEvent {
  return { at, type: `call.${name}`, actor, agent: call.agent, task: call.task, call: call.ref, data };
}

/** A job for each of these that waits for Signoff to run it. */
export const runJobs = (calls: CallHead[]): Job[] =>
  calls.filter((call) => call.state === 'allowed' && needsRunner(call)).map(runOf);

const runOf = ({ ref, agent }: CallHead): Job => ({ kind: 'run', subject: ref, agent });

/** A job for each message that there may be about the call. */
export function redrawsOfCall(call: CallHead): Job[] {
  const { ref, agent, progress } = call;
  const jobs = (progress.sent ?? []).map((topic) => redraw(topic, ref, agent));
  if (progress.ask) jobs.push(redraw('call', ref, agent, priorityOf(call)));
  return jobs;
}

const priorityOf = ({ state }: CallHead): Priority =>
  state === 'pending' ? PRIORITY.asking : PRIORITY.normal;

/** A task's card says whether it waits for an approval. */
const redrawOf = (task: When['task']): Job[] => (task ? redrawsOf(task) : []);

const needsRunner = ({ state, terms, progress }: CallHead): boolean =>
  (state === 'allowed' && terms.runBy === 'signoff') || (state !== 'running' && progress.checking === true);

/** The gateway needs no job to run a call. A write or an approved call gets one anyway, to recover it after a crash. */
const isWatched = (call: CallHead): boolean =>
  call.state === 'running' &&
  call.terms.runBy === 'gateway' &&
  (isWrite(call) || call.progress.ask !== undefined);

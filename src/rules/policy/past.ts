import type { Config } from '../../config/schema/index.ts';
import type { HistoryQuery } from '../../wire/audit.ts';
import type { CallState, Snapshot } from '../../wire/calls.ts';
import { BUDGET_FULL, didNotRun } from '../calls/budget.ts';
import { type Call, type CallHead, hasText, isInDoubt, kindOf } from '../calls/call.ts';
import { STOPPING, type Verdict } from '../calls/judge.ts';
import { JUST_DENIED } from '../calls/new-call.ts';
import { LEFT_TO_GATEWAY } from '../calls/session.ts';
import { TWIN_DOUBTED, TWIN_RUNNING } from '../calls/twins.ts';
import type { Intent, Task } from '../tasks/task.ts';

export type Decision = Verdict['decision'];

/** What became of a call's card. `closed` is by its agent, a control or a new config. */
export const ANSWERS = ['approved', 'denied', 'edited', 'expired', 'closed', 'waiting', 'handled'] as const;
export type Answer = (typeof ANSWERS)[number];

/** Of a private call, only what the ledger says too. */
interface PrivateCall {
  private: true;
  ref: string;
  at: number;
  agent: string;
  /** Its tool's entry in the config, if a person denied or edited it and it is not yet erased. */
  refused?: string | undefined;
}

/** A stored call, with as much as judging it again, counting it and listing it take. */
export interface PastCall extends Pick<PrivateCall, 'ref' | 'at' | 'agent'> {
  private?: undefined;
  tool: string;
  /** The tool's entry in the config, if that is a pattern. */
  pattern?: string | undefined;
  /** Unset once erased, or if they were never kept. */
  args: Record<string, unknown> | undefined;
  fingerprint: string;
  /** Keys into its page's `tasks`, and into the `configs` and `schemas` of that page or an earlier one. */
  task: string | undefined;
  version: number;
  schema: string | undefined;
  environment: string | null;
  /** What the rules gave. A grant, the gateway or a denial that lasts only stands in for a person's answer to `ask`. */
  was: Decision;
  mode: Snapshot['approval_mode'];
  rule: number | null;
  action: Snapshot['action_class'];
  /** What kept any rule from allowing it. */
  stopping?: true | undefined;
  twin?: 'unknown' | 'running' | undefined;
  /** It took the place of a call that was edited, or whose plan had changed. */
  remade?: true | undefined;
  /** A person had just denied the same call. */
  repeat?: true | undefined;
  /** As in `Terms`. */
  spent: string | undefined;
  overLimits: string[] | undefined;
  overBudget?: true | undefined;
  card: { answer: Answer; by: string[]; tookMs: number | undefined } | undefined;
  /** Why it was denied without a rule, or how its card ended without a vote. Signoff's own words. */
  why?: string | undefined;
  state: CallState;
  /** Unset if it was never allowed. True unless it is known not to have run. */
  ran: boolean | undefined;
  /** Its outcome is unknown, or once was. */
  doubt: 'open' | 'settled' | undefined;
}

export interface HistoryPage {
  /** In the order in which they were made. */
  calls: (PastCall | PrivateCall)[];
  tasks: Record<string, Task>;
  configs: Record<number, Config>;
  schemas: Record<string, Record<string, unknown>>;
  /** On the first page: the MCP servers' tools that are offered now, and not with `destructiveHint`. */
  notDestructive?: string[];
  /** The active config's version, and the time, when the reading began. */
  active: number;
  now: number;
}

/** The stored calls, from the database or from a server. It gives at least one page. */
export type History = (query: HistoryQuery) => AsyncIterable<HistoryPage>;

/** A call holds its task's id and environment, so it is as private as its task has become. */
export const isPrivate = ({ progress }: CallHead, task: Task | undefined): boolean =>
  progress.label.level === 'private' || task?.label.level === 'private';

export const wasRefusedByPerson = ({ card, repeat }: PastCall): boolean =>
  repeat === true || card?.answer === 'denied' || card?.answer === 'edited';

export const hadToAsk = ({ stopping, twin, remade }: PastCall): boolean =>
  Boolean(stopping || twin || remade);

export function privateCall(call: Call): PrivateCall {
  const { ref, createdAt, agent, terms, progress } = call;
  const answer = progress.ask && hasText(call) && cardOf(call)?.answer;
  const refused = answer === 'denied' || answer === 'edited' ? terms.tool?.name : undefined;
  return { private: true, ref, at: createdAt, agent, refused };
}

/** Its circumstances are read from its reason, the one place that keeps them. */
export function pastCall(call: Call, task: string | undefined): PastCall {
  const { ref, agent, state, document, terms, progress } = call;
  const { snapshot, reason, replaces } = terms;
  const mode = snapshot.approval_mode;
  const repeat = reason === JUST_DENIED || undefined;
  const card = progress.ask && cardOf(call);
  const waived = mode === 'grant' || reason === LEFT_TO_GATEWAY;
  const was = repeat || waived ? 'ask' : firstDecision(mode, state === 'denied');
  const wasAllowed = was === 'allow' || waived || card?.answer === 'approved';
  const running = reason.includes(TWIN_RUNNING) ? 'running' : undefined;
  const settled = progress.sent?.includes('alert') ? 'settled' : undefined;
  return {
    ref,
    at: call.createdAt,
    agent,
    tool: document.tool,
    pattern: terms.tool?.name.includes('*') ? terms.tool.name : undefined,
    args: hasText(call) ? document.args : undefined,
    fingerprint: terms.fingerprint,
    task,
    version: snapshot.policy_version,
    schema: terms.tool?.schema,
    environment: snapshot.environment,
    was,
    mode,
    rule: snapshot.matched_rule,
    action: snapshot.action_class,
    stopping: reason.includes(STOPPING) || undefined,
    twin: reason.includes(TWIN_DOUBTED) ? 'unknown' : running,
    remade: (replaces && reason.includes(replaces.why)) || undefined,
    repeat,
    spent: mode === 'rule' ? terms.spent : undefined,
    overLimits: terms.overLimits,
    overBudget: reason === BUDGET_FULL || undefined,
    card,
    why: mode === 'refused' ? reason : card?.by.length === 0 ? progress.because : undefined,
    state,
    ran: wasAllowed ? !didNotRun(call) : undefined,
    doubt: isInDoubt(call) ? 'open' : settled,
  };
}

/** What a call got when it was submitted. */
export function firstDecision(mode: unknown, denied: boolean): Decision {
  if (mode === 'handoff') return mode;
  if (mode === 'rule' || mode === 'grant') return denied ? 'deny' : 'allow';
  return mode === 'refused' ? 'deny' : 'ask';
}

function cardOf(call: Call): PastCall['card'] {
  const { state, progress, createdAt, changedAt } = call;
  const { votes, ask, because } = progress;
  const last = votes.at(-1);
  const answered = (answer: Answer, by: string[], at = changedAt) => ({ answer, by, tookMs: at - createdAt });
  // Turning down a question or a hand-off says nothing of what may be allowed.
  if (kindOf(call) !== 'approval' && (last || progress.result))
    return answered('handled', last ? [last.person] : [], last?.at);
  if (last?.vote === 'deny') return answered('denied', [last.person], last.at);
  if (last && state !== 'pending' && (progress.claim || votes.length >= (ask?.quorum ?? 1)))
    return answered(
      'approved',
      votes.map(({ person }) => person),
      last.at,
    );
  const editor = state === 'superseded' && /^(\S+) edited it\b/.exec(because ?? '')?.[1];
  if (editor) return answered('edited', [editor]);
  const others: Partial<Record<CallState, Answer>> = {
    pending: 'waiting',
    expired: 'expired',
    handed_off: 'handled',
  };
  return { answer: others[state] ?? 'closed', by: [], tookMs: undefined };
}

/** A task under one version of its intent, with no lease and none of its text that a verdict does not read. */
export function pastTask(task: Task, intent: Intent): Task {
  const { version, label, allowed_tools, forbidden_tools, sources } = intent;
  return {
    ...task,
    intent: { version, label, allowed_tools, forbidden_tools, sources, outcome: '' },
    execution: { attempt: 0, losses: 0, session: task.execution.session },
  };
}

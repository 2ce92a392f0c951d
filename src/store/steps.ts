import { type CallHead, deadlineOf, isOpen, isWhole } from '../rules/calls/call.ts';
import type { LedgerEvent } from '../rules/changes.ts';
import type { Job } from '../rules/jobs.ts';
import { compare } from './sql.ts';

/** One guarded write: a call's next version with its events and jobs. Without a call, it has no guard. */
export interface Step {
  call?: CallHead | undefined;
  /** The agent's epoch as the rule saw it. Unset by a transaction that holds the fence. */
  epoch?: number | undefined;
  notAfter?: number | undefined;
  events?: LedgerEvent[] | undefined;
  jobs?: Job[] | undefined;
}

/** Runs `write_steps` with all but its last parameter. */
type Statement = (...parameters: string[]) => Promise<string | null>;

/** Commits steps in one statement, and says which were written. Of two for one call, only the first can be. */
export async function commitSteps(steps: Step[], statement: Statement): Promise<boolean[]> {
  const sent = new Map<string, Step>();
  const fenced = new Set<string>();
  const rows: ReturnType<typeof rowOf>[] = [];
  const events: object[] = [];
  const jobs: object[] = [];
  const lines: string[] = [];
  const lineOf = (value: object) => lines.push(storableJson(value));
  for (const one of steps) {
    const { call } = one;
    if (call) {
      if (sent.has(call.ref)) continue;
      sent.set(call.ref, one);
      rows.push(rowOf(call, one, lineOf));
      if (one.epoch !== undefined) fenced.add(call.agent);
    }
    const step = call?.ref;
    for (const { at, type, actor, agent, task, call, data } of one.events ?? [])
      events.push({ step, at, type, actor, agent, task, call, data });
    for (const { kind, subject, payload, delayMs, first } of one.jobs ?? [])
      jobs.push({ step, kind, subject, payload, delayMs, first });
  }

  // Sorted, since every process must take its locks in the same order.
  rows.sort((one, other) => compare(one.ref, other.ref));
  const answer = await statement(
    [...fenced].sort().join(' '),
    [...sent.keys()].join(' '),
    JSON.stringify(rows.filter(({ version }) => version === 1)),
    JSON.stringify(rows.filter(({ version }) => version > 1)),
    lines.join('\n'),
    JSON.stringify(events),
    JSON.stringify(jobs),
  );
  const missed: string[] = answer ? JSON.parse(answer) : [];
  return steps.map(
    (step) => !step.call || (sent.get(step.call.ref) === step && !missed.includes(step.call.ref)),
  );
}

/** The escape of a NUL or of a lone surrogate, and not text that looks like one. */
const UNREADABLE = /(?<!\\)(?:\\\\)*\\u(?:0000|d[89a-f])/;

/** PostgreSQL would store such JSON, and then fail every query that looks inside it. */
function storableJson(value: object): string {
  const json = JSON.stringify(value);
  if (json.includes('\\u') && UNREADABLE.test(json))
    throw new Error('A call holds a NUL or a lone surrogate');
  return json;
}

function rowOf(call: CallHead, { epoch, notAfter }: Step, lineOf: (value: object) => number) {
  const whole = call.version === 1 && isWhole(call) ? call : undefined;
  return {
    epoch,
    not_after: notAfter,
    ref: call.ref,
    agent: call.agent,
    task: call.task,
    state: call.state,
    version: call.version,
    open: isOpen(call),
    deadline: deadlineOf(call),
    changed_at: call.changedAt,
    document: whole && lineOf(whole.document),
    terms: whole && lineOf(whole.terms),
    progress: lineOf(call.progress),
  };
}

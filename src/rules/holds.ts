import { createHmac } from 'node:crypto';
import { isUnder } from '../config/agent-names.ts';
import { Problem } from '../wire/problems.ts';
import type { Changes, LedgerEvent } from './changes.ts';
import type { Job } from './jobs.ts';
import type { Task } from './tasks/task.ts';

/** `silence` is an environment that stopped answering; `login` a task whose credential has expired. */
export const HOLD_KINDS = ['pause', 'disconnect', 'silence', 'login', 'revoke', 'disable'] as const;
export const HOLD_SCOPES = ['all', 'agent', 'task', 'environment', 'credential', 'trigger'] as const;

/** One reason to refuse work. Each is a row of its own, so lifting one lifts no other. */
export interface Hold {
  kind: (typeof HOLD_KINDS)[number];
  scope: (typeof HOLD_SCOPES)[number];
  /** A name or a task's ref. An environment's name was written by its agent. */
  target: string;
  /** The one agent that it binds, or `EVERY_AGENT`. One on an agent with `users` binds them all, so it has the latter. */
  agent: string;
  by: string;
  at: number;
}

export const EVERY_AGENT = '*';

export type HoldKey = Pick<Hold, 'kind' | 'scope' | 'target' | 'agent'>;

export const sameHold = (one: HoldKey, other: HoldKey): boolean =>
  one.kind === other.kind &&
  one.scope === other.scope &&
  one.target === other.target &&
  (one.agent === other.agent || one.scope === 'agent');

/** A piece of one agent's work. */
export interface Work {
  agent: string;
  task?: Pick<Task, 'ref' | 'environment'> | undefined;
  credential?: string | undefined;
}

export function covers({ scope, target, agent }: HoldKey, work: Work): boolean {
  if (scope === 'agent') return isUnder(work.agent, target);
  if (agent !== EVERY_AGENT && agent !== work.agent) return false;
  switch (scope) {
    case 'all':
      return true;
    case 'task':
      return target === work.task?.ref;
    case 'environment':
      return target === work.task?.environment;
    case 'credential':
      return target === work.credential;
    case 'trigger':
      return false;
  }
}

/** The hold that stops this work. A revocation outranks a pause, since waiting will not end it. */
export function holdOn(holds: readonly Hold[], work: Work): Hold | undefined {
  const covering = holds.filter((hold) => covers(hold, work));
  return covering.find(({ kind }) => kind === 'revoke') ?? covering[0];
}

export function refuseIfHeld(holds: readonly Hold[], work: Work): void {
  const hold = holdOn(holds, work);
  if (hold) throw new Problem(hold.kind === 'revoke' ? 'revoked' : 'paused', `${describeHold(hold)}.`);
}

/** Safe for any audience: it never names an environment. */
export function describeHold({ kind, scope, target, by }: Omit<Hold, 'agent' | 'at'>): string {
  switch (kind) {
    case 'pause':
      return `${by} paused ${{ all: 'all agents', task: 'the task' }[scope as string] ?? target}`;
    case 'disconnect':
      return `${by} disconnected the task’s environment`;
    case 'silence':
      return 'The task’s environment went silent';
    case 'login':
      return 'A login that the task needs has expired';
    case 'revoke':
      return `${by} revoked ${scope === 'agent' ? `the key of ${target}` : `the credential ${target}`}`;
    case 'disable':
      return `${by} disabled ${target}`;
  }
}

/** Tells an agent's environments apart in the ledger. It is keyed, since a name is easily guessed. */
export const environmentDigest = (namingKey: string, agent: string, environment: string): string =>
  createHmac('sha256', namingKey).update(`${agent}\0${environment}`).digest('hex');

/** Only a hold on an environment needs the key, here and in `lift`. */
export const place = (hold: Hold, namingKey?: string): Changes => ({
  placed: [hold],
  events: [eventOf('hold.placed', hold, hold.by, hold.at, namingKey)],
  jobs: jobsOf(hold),
});

export const lift = (hold: Hold, by: string, now: number, namingKey?: string): Changes => ({
  lifted: [hold],
  events: [eventOf('hold.lifted', hold, by, now, namingKey)],
  jobs: jobsOf(hold),
});

/** What follows for the work that it covers is left to a job, so a stop takes no longer for there being much of it. */
function jobsOf({ scope, target, agent }: Hold): Job[] {
  return scope === 'trigger' ? [] : [holdJob(agent, scope === 'task' ? target : undefined)];
}

export const holdJob = (agent: string, task?: string): Job => ({
  kind: 'hold',
  subject: task === undefined ? agent : `${agent} ${task}`,
  agent,
});

function eventOf(type: string, hold: Hold, actor: string, at: number, namingKey?: string): LedgerEvent {
  const { kind, scope, target, agent } = hold;
  return {
    at,
    type,
    actor,
    agent: scope === 'agent' ? target : agent === EVERY_AGENT ? null : agent,
    task: scope === 'task' ? target : null,
    data: {
      kind,
      scope,
      ...(scope === 'environment'
        ? { environment: namingKey && environmentDigest(namingKey, agent, target) }
        : { target }),
    },
  };
}

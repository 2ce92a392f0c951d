import type { Rulebook } from '../config/rulebook.ts';
import type { Problem } from '../wire/problems.ts';
import type { Activation } from './activation.ts';
import type { Sealed } from './audit/seal.ts';
import type { Denial, Grant, Spending } from './calls/allowances.ts';
import type { Call, CallHead } from './calls/call.ts';
import type { Carryover } from './calls/carryovers.ts';
import type { Copy } from './copy.ts';
import type { CredentialChange } from './credentials.ts';
import type { Cutoff } from './cutoffs.ts';
import type { Hold } from './holds.ts';
import type { Job } from './jobs.ts';
import type { PersonalKey } from './keys/key.ts';
import type { Login } from './keys/login.ts';
import type { Memory } from './memory/memory.ts';
import type { Message } from './memory/message.ts';
import type { Intent, Task } from './tasks/task.ts';
import type { Sighting } from './triggers/event.ts';
import type { Trigger } from './triggers/trigger.ts';

/** Who acts when no person or agent does. No name in the config can be this. */
export const SIGNOFF = '(signoff)';
/** Whoever holds the admin key. */
export const ADMIN_KEY = '(admin key)';

/** One line of the ledger. It holds names, states and digests, and never text that an agent or a person wrote. */
export interface LedgerEvent {
  at: number;
  type: string;
  actor: string;
  agent?: string | null;
  task?: string | null;
  call?: string | null;
  data?: Record<string, unknown> | null;
}

/** What a rule wants written. All of it commits together, or none. */
export interface Changes {
  /** Each row is the next version of the stored one. Version 1 is a new row. */
  calls?: CallHead[];
  tasks?: Task[];
  /** A task's next version, when only its lease and its checkpoint have changed. */
  renewed?: Task[];
  /** Intent versions that a newer one has replaced. */
  intents?: { task: string; intent: Intent }[];
  placed?: Hold[];
  lifted?: Hold[];
  cutoffs?: Cutoff[];
  /** Cutoffs that are now written to all that they cover. */
  finishedCutoffs?: Cutoff[];
  /** Calls whose earlier spendings no longer count. It is written before `spent`. */
  released?: string[];
  /** Calls that did not run after all, and give back what they took from a budget. */
  refunded?: string[] | undefined;
  /** Each takes the place of its call's earlier spending under the same key. */
  spent?: Spending[] | undefined;
  carried?: Carryover[];
  /** What counts under one requester's key counts under another's too. It is written after `carried`. */
  renamedCounts?: { from: string; to: string }[];
  denials?: Denial[];
  grants?: Grant[];
  revokedGrants?: Grant[];
  /** Agents that now know something private. */
  tainted?: string[];
  /** The config to judge by from now on. */
  rulebooks?: Rulebook[];
  activations?: Activation[];
  /** When Slack was asked for the members that the new rulebook has. */
  groupsConfirmed?: number[];
  /** People's own agents, which may have had no state until now. */
  personalAgents?: string[];
  logins?: Login[];
  endedLogins?: Login[];
  keys?: PersonalKey[];
  endedKeys?: PersonalKey[];
  credentials?: CredentialChange[];
  memories?: Memory[];
  forgotten?: Memory[];
  /** People who are told of all their memories that were due for review at that time. */
  reminded?: { owner: string; at: number }[];
  readings?: { memory: string; task: string }[];
  messages?: Message[];
  triggers?: Trigger[];
  deletedTriggers?: string[];
  sightings?: Sighting[];
  /** Past the retention period: next versions without their text. */
  erasedCalls?: Call[];
  erasedTasks?: Task[];
  seals?: Sealed[];
  copies?: Copy[];
  events?: LedgerEvent[];
  jobs?: Job[];

  /** Not stored: the counts that the ruling depends on. Any forces a transaction, which reads them exactly. */
  counted?: string[] | undefined;
}

/** A rule's answer. A refusal that comes with changes is given once they are committed. */
export interface Ruling {
  changes: Changes;
  refusal?: Problem | undefined;
  /** The commit fails at or after this time, by the database's clock. */
  notAfter?: number | undefined;
  /** The commit fails if its call has a twin after all. */
  noTwin?: boolean | undefined;
}

export function merge(parts: (Changes | false | undefined)[]): Changes {
  const merged: Record<string, unknown[]> = {};
  for (const part of parts) {
    for (const [kind, rows] of Object.entries(part || {}) as [string, unknown[] | undefined][]) {
      for (const row of rows ?? []) {
        merged[kind] ??= [];
        merged[kind].push(row);
      }
    }
  }
  return merged;
}

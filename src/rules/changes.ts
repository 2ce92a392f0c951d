import type { Denial, Spending } from './calls/allowances.ts';
import type { CallHead } from './calls/call.ts';
import type { Hold } from './holds.ts';
import type { Job } from './jobs.ts';
import type { Intent, Task } from './tasks/task.ts';

/** Who acts when no person or agent does. No name in the config can be this. */
export const SIGNOFF = '(signoff)';
/** Whoever holds the admin key. */
export const ADMIN_KEY = '(admin key)';

/** One line of the ledger. It holds names, states and digests, and never anything that was written. */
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
  /** Intent versions that a newer one has replaced. */
  intents?: { task: string; intent: Intent }[];
  placed?: Hold[];
  lifted?: Hold[];
  spent?: Spending[];
  denials?: Denial[];
  /** Agents that now know something private. */
  tainted?: string[];
  events?: LedgerEvent[];
  jobs?: Job[];
}

export function merge(parts: Changes[]): Changes {
  const merged: Record<string, unknown[]> = {};
  for (const part of parts) {
    for (const [kind, rows] of Object.entries(part) as [string, unknown[] | undefined][]) {
      for (const row of rows ?? []) {
        merged[kind] ??= [];
        merged[kind].push(row);
      }
    }
  }
  return merged;
}

import { LRUCache } from 'lru-cache';
import { type Call, type CallHead, isOpen, isWhole } from '../../rules/calls/call.ts';
import type { Standing } from '../../rules/standing.ts';
import type { Task } from '../../rules/tasks/task.ts';

export interface KnownAgent {
  standing: Standing;
  /** By `task_id`. Each was read no earlier than the standing, so the epoch vouches for it too. */
  tasks: Map<string, Task>;
  /** Its pending calls as last counted, kept up with what this process has done since. */
  pending: number;
  countedAt: number;
}

const MOST_CACHED_BYTES = 32 * 1024 * 1024;
const BYTES_BESIDE_THE_DOCUMENT = 2_000;

/**
 * What this process last saw, so that a hot step needs no read. Any of it may be stale: a write based on
 * it is guarded by epoch and version, and nothing but "still pending" is said on it alone.
 */
export class Known {
  readonly agents = new Map<string, KnownAgent>();
  /** How many new pending calls of each agent are on their way to the database. */
  readonly asking = new Map<string, number>();
  /** The last of each agent's transactions that wait their turn. */
  readonly lines = new Map<string, Promise<unknown>>();
  readonly calls = new LRUCache<string, Call>({
    maxSize: MOST_CACHED_BYTES,
    sizeCalculation: ({ document }) => BYTES_BESIDE_THE_DOCUMENT + JSON.stringify(document).length,
  });

  remember(call: CallHead): void {
    if ((this.calls.peek(call.ref)?.version ?? 0) > call.version) return;
    if (isOpen(call) && isWhole(call)) this.calls.set(call.ref, call);
    else this.calls.delete(call.ref);
  }

  forget(): void {
    this.agents.clear();
    this.calls.clear();
  }
}

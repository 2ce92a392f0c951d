import { LRUCache } from 'lru-cache';
import type { Call, CallHead } from '../../rules/calls/call.ts';
import { isOpen, isWhole } from '../../rules/calls/call.ts';
import type { Changes } from '../../rules/changes.ts';
import type { AgentState } from '../../rules/facts.ts';
import type { Task } from '../../rules/tasks/task.ts';
import type { Scope } from '../../store/fence.ts';
import { sizeOf } from '../../wire/size.ts';
import { OpenCalls } from './open-calls.ts';

export interface CachedAgent {
  agentState: AgentState;
  /** By `task_id`. Each was read no earlier than the agent's state, so the epoch vouches for it too. */
  tasks: Map<string, Task>;
  /** Its pending calls as last counted, kept up with what this process has done since. */
  pending: number;
  countedAt: number;
}

const MOST_CACHED_BYTES = 32 * 1024 * 1024;
const BYTES_BESIDE_THE_DOCUMENT = 2_000;
/** Other replicas ask and answer too. */
const COUNT_LASTS_MS = 1_000;

const isNewAsk = (call: CallHead | undefined): call is CallHead & { state: 'pending' } =>
  call?.version === 1 && call.state === 'pending';

/**
 * What this process last saw, so that a guarded write needs no read. Any of it may be stale: a write based on
 * it is guarded by epoch and version, and nothing but "still pending" is said on it alone.
 */
export class Cache {
  readonly agents = new Map<string, CachedAgent>();
  readonly calls = new LRUCache<string, Call>({
    maxSize: MOST_CACHED_BYTES,
    sizeCalculation: ({ document }) => BYTES_BESIDE_THE_DOCUMENT + sizeOf(document),
  });
  /** The `task_id` that each coding session last had. */
  readonly sessions = new LRUCache<string, string>({ max: 10_000 });
  readonly open = new OpenCalls();
  /** How many new pending calls of each agent are on their way to the database. */
  readonly #asking = new Map<string, number>();

  /** The time of the latest event that this process knows to be committed. A ledger that ends sooner has lost it. */
  newestEvent = 0;

  noteEvent(at: number): void {
    if (at > this.newestEvent) this.newestEvent = at;
  }

  keepCall(call: CallHead): void {
    if ((this.calls.peek(call.ref)?.version ?? 0) > call.version) return;
    if (isOpen(call) && isWhole(call)) this.calls.set(call.ref, call);
    else this.calls.delete(call.ref);
  }

  update({ calls = [], renewed = [], events = [] }: Changes, raised: Scope): void {
    if (raised === 'all') this.agents.clear();
    else for (const agent of raised) this.agents.delete(agent);
    for (const call of calls) {
      this.keepCall(call);
      this.open.written(call);
    }
    for (const task of renewed) {
      // Any other version was read under a later epoch.
      const tasks = this.agents.get(task.agent)?.tasks;
      if (tasks?.get(task.taskId)?.version === task.version - 1) tasks.set(task.taskId, task);
    }
    for (const { at, type, agent, data } of events) {
      this.noteEvent(at);
      const change = Number(type === 'call.pending') - Number(data?.was === 'pending');
      const asker = change !== 0 && agent ? this.agents.get(agent) : undefined;
      if (asker) asker.pending += change;
    }
  }

  clear(): void {
    this.agents.clear();
    this.calls.clear();
  }

  /** Counting for each ask would cost a read. */
  estimatePending(known: CachedAgent): number {
    const { agent } = known.agentState;
    return (this.agents.get(agent) ?? known).pending + (this.#asking.get(agent) ?? 0);
  }

  /** A new pending call needs a recent count, and a fresh one if its card would be folded into a summary. */
  needsRecount(call: CallHead | undefined, now: number): boolean {
    if (!isNewAsk(call)) return false;
    return (
      call.terms.crowded === true || now - (this.agents.get(call.agent)?.countedAt ?? 0) > COUNT_LASTS_MS
    );
  }

  /** A new call counts from when it sets out for the database (1) until it has arrived or failed (-1). */
  countUnderWay(call: CallHead | undefined, by: 1 | -1): void {
    if (call) this.open.countUnderWay(call, by);
    if (isNewAsk(call)) this.#asking.set(call.agent, (this.#asking.get(call.agent) ?? 0) + by);
  }
}

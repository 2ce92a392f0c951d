import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { lookUp } from '../operations/commit/lookups.ts';
import type { Core } from '../operations/core/core.ts';
import { queueOf } from '../operations/queues.ts';
import { addCancellation, isCancelled } from '../store/mcp.ts';

const TOPIC = 'mcp-cancelled/';

/** One request of one client. */
export interface RequestName {
  agent: string;
  /** Without one, clients of the same agent use the same request ids. */
  session: string | undefined;
  id: unknown;
}

const topicOf = ({ agent, session, id }: RequestName) =>
  TOPIC + hash('sha256', JSON.stringify([agent, session, id])).slice(0, 32);

/**
 * A client of a protocol version before 2026 gives up without closing its connection. It says so in a
 * request of its own, which may reach another replica, and may overtake the request that it cancels.
 */
export class Departures {
  readonly #core: Core;
  readonly #watchers = new Map<string, Set<() => void>>();
  readonly #recent = new LRUCache<string, true>({ max: 10_000 });

  constructor(core: Core) {
    this.#core = core;
    core.signals.observe((topic) => topic.startsWith(TOPIC) && this.#hear(topic));
  }

  async announce(request: RequestName): Promise<void> {
    const topic = topicOf(request);
    this.#hear(topic);
    this.#core.signals.send(topic);
    const { queues, store } = this.#core;
    if (request.session)
      await queues.add(queueOf.lookups(request.agent), () => addCancellation(store.db, topic));
  }

  /** Returns the function that ends the watch. */
  watch(request: RequestName, onGone: () => void): () => void {
    const topic = topicOf(request);
    const watchers = this.#watchers.get(topic) ?? new Set();
    this.#watchers.set(topic, watchers.add(onGone));
    if (request.session && this.#recent.has(topic)) onGone();
    return () => {
      watchers.delete(onGone);
      if (watchers.size === 0) this.#watchers.delete(topic);
    };
  }

  /** Makes up for a signal that was lost between replicas. */
  async catchUp(request: RequestName): Promise<void> {
    const topic = topicOf(request);
    if (request.session && (await lookUp(this.#core, request.agent, topic, (db) => isCancelled(db, topic))))
      this.#hear(topic);
  }

  #hear(topic: string): void {
    this.#recent.set(topic, true);
    for (const onGone of this.#watchers.get(topic) ?? []) onGone();
  }
}

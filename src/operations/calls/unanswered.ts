import { type Call, isInFlight, isUnclaimed } from '../../rules/calls/call.ts';
import { findResult, owedCalls, writeResult } from '../../store/mcp.ts';
import { found } from '../../wire/problems.ts';
import { refreshCall } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { queueOf } from '../queues.ts';

/** After this long, the same call again is taken for a new wish, which an old answer would not serve. */
const ANSWER_KEEPS_MS = 15 * 60_000;
const DAY_MS = 86_400_000;

export const hasEnded = (call: Call): boolean => !isUnclaimed(call) && !isInFlight(call);

/**
 * What is owed to clients that name no call, as MCP clients do not. They ask again with the same tool
 * and arguments, perhaps on another replica or after a restart.
 */
export class Unanswered {
  readonly #core: Core;
  readonly #owed: ReturnType<typeof owedCalls>;

  constructor(core: Core) {
    this.#core = core;
    this.#owed = owedCalls(core.store.database);
  }

  /** The call that a request with this fingerprint is a retry of. */
  async find(agent: string, fingerprint: string): Promise<Call | undefined> {
    const ref = await this.#queued(agent, () => this.#owed.read(fingerprint));
    const first = ref === undefined ? undefined : await refreshCall(this.#core, ref);
    if (!first) return undefined;
    const last = await this.latest(first);
    const stale = hasEnded(last) && last.changedAt + ANSWER_KEEPS_MS < this.#core.store.now();
    return stale || last.state === 'expired' ? undefined : first;
  }

  keep({ agent, ref, terms }: Call): Promise<void> {
    return this.#queued(agent, () => this.#owed.write(terms.fingerprint, ref, terms.expiresAt + DAY_MS));
  }

  answered({ agent, ref, terms }: Call): Promise<void> {
    return this.#queued(agent, () => this.#owed.erase(terms.fingerprint, ref));
  }

  /** The call itself, or the one that has taken its place. */
  async latest(call: Call): Promise<Call> {
    const { supersededBy } = call.progress;
    if (supersededBy === undefined) return call;
    const next = await refreshCall(this.#core, this.#core.refOf(call.agent, supersededBy));
    return this.latest(found(next, 'call'));
  }

  /** Holds a result that the call's record cannot, for as long as a retry may come for it. */
  keepResult({ agent, ref }: Call, json: string): Promise<void> {
    const { store } = this.#core;
    const until = store.now() + 2 * ANSWER_KEEPS_MS;
    return this.#queued(agent, () => writeResult(store.db, { call: ref, result: json, until }));
  }

  result({ agent, ref }: Call): Promise<string | undefined> {
    return this.#queued(agent, () => findResult(this.#core.store.db, ref));
  }

  #queued<T>(agent: string, statement: () => Promise<T>): Promise<T> {
    return this.#core.queues.add(queueOf.lookups(agent), statement);
  }
}

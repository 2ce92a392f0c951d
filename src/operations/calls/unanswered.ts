import { setTimeout as after } from 'node:timers/promises';
import { type Call, isInFlight, isUnclaimed } from '../../rules/calls/call.ts';
import { findResult, type OwedCall, owedCalls, writeResult } from '../../store/mcp.ts';
import { found } from '../../wire/problems.ts';
import { refreshCall } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { queueOf } from '../queues.ts';

/** After this long, the same call again is taken for a new wish, which an old answer would not serve. */
const ANSWER_KEEPS_MS = 15 * 60_000;
const DAY_MS = 86_400_000;
const VOUCH_EVERY_MS = 1_000;
/** A replica that has not vouched for a client for this long has died, like one that does not renew a job. */
const SILENCE_MS = 6_000;
const LOOK_AGAIN_MS = 200;

export const hasEnded = (call: Call): boolean => !isUnclaimed(call) && !isInFlight(call);

/**
 * What is owed to clients that name no call, as MCP clients do not. They ask again with the same tool
 * and arguments, perhaps on another replica or after a restart.
 */
export class Unanswered {
  readonly #core: Core;
  readonly #owed: ReturnType<typeof owedCalls>;
  /** By ref. */
  readonly #attended = new Map<string, { fingerprint: string; gone: AbortSignal }>();
  #vouching: NodeJS.Timeout | undefined;

  constructor(core: Core) {
    this.#core = core;
    this.#owed = owedCalls(core.store.database);
  }

  /**
   * The call that a request with this fingerprint, which arrived at `since`, is a retry of. A call whose own client
   * still waits is not that. If the client is another replica's, this waits to hear that it is there, or that it is not.
   */
  async find(
    agent: string,
    fingerprint: string,
    since: number,
    gone: AbortSignal,
  ): Promise<Call | undefined> {
    for (; !gone.aborted; await after(LOOK_AGAIN_MS)) {
      const owed = await this.#queued(agent, () => this.#owed.read(fingerprint));
      for (const { call } of owed.filter((one) => this.#isLeft(one))) {
        const first = await this.#stillOwed(call);
        if (first) return first;
        await this.#queued(agent, () => this.#owed.erase(fingerprint, call));
      }
      const isUnsure = ({ call, attendedAt }: OwedCall) =>
        !this.#attended.has(call) && attendedAt !== null && attendedAt < since;
      if (!owed.some(isUnsure)) break;
    }
    return undefined;
  }

  /** Notes a call that its own client waits for, until `gone`. Only after that may a retry have it. */
  async attend(call: Call, gone: AbortSignal): Promise<void> {
    await this.#write(call, true);
    this.#attended.set(call.ref, { fingerprint: call.terms.fingerprint, gone });
    this.#vouching ??= setInterval(() => this.#vouch(), VOUCH_EVERY_MS).unref();
  }

  isAttended({ ref }: Call): boolean {
    return this.#attended.has(ref);
  }

  /** Ends `attend` with no word to the database, so other replicas find out as they would after a crash. */
  leave({ ref }: Call): void {
    this.#attended.delete(ref);
  }

  /** Notes a call that any identical request may have. */
  async keep(call: Call): Promise<void> {
    await this.#write(call, false);
    this.leave(call);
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

  #isLeft({ call, attendedAt }: OwedCall): boolean {
    if (attendedAt === null) return true;
    return this.#attended.get(call)?.gone.aborted ?? attendedAt + SILENCE_MS < this.#core.store.now();
  }

  async #stillOwed(ref: string): Promise<Call | undefined> {
    const first = await refreshCall(this.#core, ref);
    if (!first) return undefined;
    const last = await this.latest(first);
    const stale = hasEnded(last) && last.changedAt + ANSWER_KEEPS_MS < this.#core.store.now();
    return stale || last.state === 'expired' ? undefined : first;
  }

  #write({ agent, ref, terms }: Call, attended: boolean): Promise<void> {
    return this.#queued(agent, () =>
      this.#owed.write(terms.fingerprint, ref, terms.expiresAt + DAY_MS, attended),
    );
  }

  /** Tells the other replicas which clients are still here. */
  #vouch(): void {
    if (this.#attended.size === 0) {
      clearInterval(this.#vouching);
      this.#vouching = undefined;
      return;
    }
    const rows = [...this.#attended].flatMap(([call, { fingerprint, gone }]) =>
      gone.aborted ? [] : { fingerprint, call },
    );
    this.#owed
      .attend(rows)
      .catch((err) => this.#core.log.warn({ err }, 'The gateway could not note which clients are waiting'));
  }

  #queued<T>(agent: string, statement: () => Promise<T>): Promise<T> {
    return this.#core.queues.add(queueOf.lookups(agent), statement);
  }
}

import { type Call, isInFlight, isUnclaimed } from '../../rules/calls/call.ts';
import { expiringNotes } from '../../store/expiring-notes.ts';
import type { Core } from '../core/core.ts';
import { found } from '../core/facts.ts';
import { reread } from '../core/step.ts';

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
  readonly #notes: ReturnType<typeof expiringNotes>;

  constructor(core: Core) {
    this.#core = core;
    this.#notes = expiringNotes(core.store.database);
  }

  /** The call that a request with this fingerprint is a retry of. */
  async find(fingerprint: string): Promise<Call | undefined> {
    const ref = await this.#notes.read(`unanswered/${fingerprint}`);
    const first = ref === undefined ? undefined : await reread(this.#core, ref);
    if (!first) return undefined;
    const last = await this.latest(first);
    const stale = hasEnded(last) && last.changedAt + ANSWER_KEEPS_MS < this.#core.store.now();
    return stale || last.state === 'expired' ? undefined : first;
  }

  keep({ ref, terms }: Call): Promise<void> {
    return this.#notes.write(`unanswered/${terms.fingerprint}`, ref, terms.expiresAt + DAY_MS);
  }

  answered({ ref, terms }: Call): Promise<void> {
    return this.#notes.erase(`unanswered/${terms.fingerprint}`, ref);
  }

  /** The call itself, or the one that has taken its place. */
  async latest(call: Call): Promise<Call> {
    const { supersededBy } = call.progress;
    if (supersededBy === undefined) return call;
    const next = await reread(this.#core, this.#core.refOf(call.agent, supersededBy));
    return this.latest(found(next, 'call'));
  }

  /** Holds a result that the call's record cannot, for as long as a retry may come for it. */
  keepResult(ref: string, json: string): Promise<void> {
    return this.#notes.write(`result/${ref}`, json, this.#core.store.now() + 2 * ANSWER_KEEPS_MS);
  }

  result(ref: string): Promise<string | undefined> {
    return this.#notes.read(`result/${ref}`);
  }
}

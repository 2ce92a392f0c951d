import { setTimeout as after } from 'node:timers/promises';
import type { LedgerKey } from '../../rules/audit/ledger-key.ts';
import { checkpointOf, nextSeal, type Seal } from '../../rules/audit/seal.ts';
import type { Db } from '../../store/database/index.ts';
import { BEFORE_ALL_EVENTS, eventsBetween } from '../../store/events.ts';
import { lastEventSeq, lastSeal, transactionsWritingEvents } from '../../store/seals.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { plusStoredTotals, totalsOf } from '../metrics/totals.ts';

/** A round leaves the rest to the next, so that neither a scrape nor a shutdown waits long for one. */
const LONGEST_ROUND_MS = 2_000;
const LOOK_AGAIN_MS = 20;
const LOG_CHECKPOINT_EVERY_MS = 600_000;

/** Adds the newest events to the chain. It takes no lock that a call waits for, and any replica may do it. */
export class Sealer {
  #round: Promise<void> | undefined;
  #loggedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly core: Core,
    readonly key: LedgerKey | undefined,
  ) {}

  /** Seals what had committed when this was called, as far as one round goes. */
  async seal(): Promise<void> {
    await this.#round?.catch(() => {});
    this.#round ??= this.#runRound().finally(() => {
      this.#round = undefined;
    });
    return this.#round;
  }

  async #runRound(): Promise<void> {
    const { db } = this.core.store;
    const endsAt = performance.now() + LONGEST_ROUND_MS;
    let head = await lastSeal(db);
    const horizon = await lastEventSeq(db);
    const isBehind = () => (head?.through ?? BEFORE_ALL_EVENTS) < horizon;
    if (!isBehind() || !(await outlastWriters(db, endsAt))) return;
    do head = await this.#extend(head, horizon);
    while (head && isBehind() && performance.now() < endsAt);
  }

  /** Undefined if another replica is at it. */
  async #extend(head: Seal | undefined, horizon: number): Promise<Seal | undefined> {
    const { store, log } = this.core;
    const events = await eventsBetween(store.db, head?.through ?? BEFORE_ALL_EVENTS, horizon);
    const seal = nextSeal(head, events, store.now(), this.key);
    const more = await totalsOf(store.db, events);
    async function load({ db }: AgentTransaction) {
      return { last: await lastSeal(db), totals: await plusStoredTotals(db, more) };
    }
    const { changes } = await commit(this.core, { agents: [], load }, ({ last, totals }) => ({
      changes: { seals: last?.number === head?.number ? [{ seal, totals }] : [] },
    }));
    if (changes.seals.length === 0) return undefined;

    if (performance.now() - this.#loggedAt >= LOG_CHECKPOINT_EVERY_MS) {
      this.#loggedAt = performance.now();
      log.info({ checkpoint: checkpointOf(seal), signer: seal.signer }, 'The ledger was sealed');
    }
    return seal;
  }
}

/**
 * Sequence numbers commit out of order. But whoever drew one below a number that is already visible is
 * writing now or has ended, so once today's writers have ended, each gap below it is a gap for good.
 */
async function outlastWriters(db: Db, endsAt: number): Promise<boolean> {
  let writers = await transactionsWritingEvents(db);
  while (writers.length > 0 && performance.now() < endsAt) {
    await after(LOOK_AGAIN_MS);
    const current = await transactionsWritingEvents(db);
    writers = writers.filter((writer) => current.includes(writer));
  }
  return writers.length === 0;
}

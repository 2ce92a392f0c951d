import type { Config } from '../../config/schema/index.ts';
import type { Verdict } from '../calls/judge.ts';
import { type Decision, type HistoryPage, wasRefusedByPerson } from './past.ts';
import { isReadable, PastJudge, type ReadableCall, taskOf } from './past-judge.ts';
import { allowancesIn, PastUsage } from './past-usage.ts';

/** A call that the draft would have decided in another way. */
export interface Change {
  call: ReadableCall;
  now: Decision;
  verdict: Verdict;
}

/** Judges stored calls again under a draft, in order and at their own times. */
export class Replay {
  /** How many calls of the period it has judged, and how many it could not read. */
  calls = 0;
  readonly skipped = { private: 0, erased: 0 };
  /** Of the calls so far. */
  readonly schemas: HistoryPage['schemas'] = {};
  readonly #judge: PastJudge;
  readonly #usage: PastUsage;
  /** The fingerprints of calls that a person denied, and would not have been asked about. */
  readonly #neverDenied = new Set<string>();

  constructor(
    readonly draft: Config,
    readonly from = Number.NEGATIVE_INFINITY,
  ) {
    this.#judge = new PastJudge(draft, this.schemas);
    this.#usage = new PastUsage(draft);
  }

  /** Calls before the period still count in its limits, so it needs those too. */
  get needsFrom(): number {
    return this.from - Math.max(0, ...allowancesIn(this.draft).map(([, { per }]) => per));
  }

  changesIn(page: HistoryPage): Change[] {
    Object.assign(this.schemas, page.schemas);
    for (const [version, config] of Object.entries(page.configs)) this.#usage.learn(Number(version), config);
    const changes: Change[] = [];
    for (const call of page.calls) {
      const isInPeriod = call.at >= this.from;
      if (!isReadable(call)) {
        if (isInPeriod) this.skipped[call.private ? 'private' : 'erased']++;
        continue;
      }
      const task = taskOf(page, call);
      if (!isInPeriod) {
        if (call.spent || call.ran) this.#usage.carry(call, this.#judge.verdictOn(call, task));
        continue;
      }
      this.calls++;
      const verdict = this.#judge.verdictOn(call, task, this.#usage.for(call));
      const now = this.#follow(call, verdict);
      if (now !== call.was) changes.push({ call, now, verdict });
    }
    return changes;
  }

  #follow(call: ReadableCall, verdict: Verdict): Decision {
    const { decision } = verdict;
    const { repeat, fingerprint } = call;
    // The person's denial would have lasted under the draft too.
    if (repeat && decision !== 'deny' && !this.#neverDenied.has(fingerprint)) return call.was;
    if (!repeat && wasRefusedByPerson(call)) {
      if (decision === 'ask') this.#neverDenied.delete(fingerprint);
      else this.#neverDenied.add(fingerprint);
    }
    this.#usage.count(call, verdict);
    return decision;
  }
}

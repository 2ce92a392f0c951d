import { digestOf } from '../../policy/digest.ts';
import { ERASURE } from '../../rules/audit/erase.ts';
import { matchesOrigin, type Origin, Origins } from '../../rules/audit/origins.ts';
import type { StoredEvent } from '../../rules/audit/seal.ts';
import { type Call, isOpen } from '../../rules/calls/call.ts';
import type { Db } from '../../store/database/index.ts';
import { callsNamed, configAt } from '../../store/records.ts';
import { SchemaCheck } from './schema-check.ts';

/** Compares stored calls, schemas and configs with the digests that the ledger has of them. */
export class RecordCheck {
  readonly counts = { calls: 0, erased: 0 };
  readonly #origins = new Origins();
  readonly #schemas: SchemaCheck;
  #erasedBefore = 0;
  #newestErased: StoredEvent | undefined;

  constructor(private readonly db: Db) {
    this.#schemas = new SchemaCheck(db);
  }

  /** Takes the ledger's pages in order, and returns what is amiss. */
  async check(events: StoredEvent[]): Promise<string[]> {
    const findings: string[] = [];
    const unseen = this.#origins.among(events);
    for await (const calls of callsNamed(this.db, [...unseen.keys()])) {
      for (const call of calls) {
        const origin = unseen.get(call.ref);
        unseen.delete(call.ref);
        if (!origin) continue;
        const finding = this.#accepts(call, origin)
          ? await this.#schemas.check(call, origin.event)
          : `Call ${call.ref} no longer matches its digest in event ${origin.event.seq}.`;
        if (finding) findings.push(finding);
      }
    }
    for (const [ref, { event }] of unseen) findings.push(`Call ${ref} of event ${event.seq} was removed.`);

    for (const { seq, type, data } of events) {
      if (type === ERASURE) this.#erasedBefore = Math.max(this.#erasedBefore, Number(data?.before));
      if (type !== 'config.activated') continue;
      const stored = await configAt(this.db, Number(data?.version));
      if (digestOf(stored?.config) !== data?.digest)
        findings.push(`Config version ${data?.version} no longer matches its digest in event ${seq}.`);
    }
    return findings;
  }

  /** Being marked as erased excuses only a call that retention has reached. */
  end(): string[] {
    const newest = this.#newestErased;
    if (!newest || newest.at < this.#erasedBefore) return [];
    return [`Call ${newest.call} was erased, and not by the retention setting.`];
  }

  #accepts(call: Call, origin: Origin): boolean {
    if (!call.terms.erased) {
      this.counts.calls++;
      return matchesOrigin(call, origin);
    }
    this.counts.erased++;
    if (origin.event.at > (this.#newestErased?.at ?? 0)) this.#newestErased = origin.event;
    return !isOpen(call) && matchesOrigin(call, origin);
  }
}

import type { LedgerKey } from '../../rules/audit/ledger-key.ts';
import type { Seal, StoredEvent } from '../../rules/audit/seal.ts';
import type { Db } from '../../store/database/index.ts';
import { BEFORE_ALL_EVENTS, eventsMatching } from '../../store/events.ts';
import { lastSeal, sealsAfter } from '../../store/seals.ts';
import type { Core } from '../core/core.ts';
import { RecordCheck } from './record-check.ts';

/** One line of what a verifier is sent. Each seal comes after its events. */
export type Evidence =
  | { signer: string | null }
  | { event: StoredEvent }
  | { seal: Seal }
  /** Found by the server, which alone may read every call. */
  | { finding: string }
  | { end: Counts };

export interface Counts {
  calls: number;
  erased: number;
  unsealed: number;
}

/** The whole chain, a page at a time. */
export async function* evidenceOf(core: Core, key: LedgerKey | undefined): AsyncGenerator<Evidence[]> {
  const { db } = core.store;
  yield [{ signer: key?.publicKey ?? null }];

  // Every event that this seal covers had committed before it was made, so the walk misses none of them.
  const head = await lastSeal(db);
  const seals = sealsThrough(db, head?.number ?? 0);
  let seal = (await seals.next()).value;
  const records = new RecordCheck(db);
  let unsealed = 0;
  for await (const events of eventsMatching(db, BEFORE_ALL_EVENTS, {})) {
    const lines: Evidence[] = [];
    for (const event of events) {
      for (; seal && seal.through < event.seq; seal = (await seals.next()).value) lines.push({ seal });
      if (seal) lines.push({ event });
      else unsealed++;
    }
    yield [...lines, ...(await records.check(events)).map((finding) => ({ finding }))];
  }
  for (; seal; seal = (await seals.next()).value) yield [{ seal }];
  yield [...records.end().map((finding) => ({ finding })), { end: { ...records.counts, unsealed } }];
}

async function* sealsThrough(db: Db, last: number): AsyncGenerator<Seal, undefined> {
  for (let after = 0; after < last; ) {
    const page = await sealsAfter(db, after);
    yield* page.filter(({ number }) => number <= last);
    after = page.at(-1)?.number ?? last;
  }
}

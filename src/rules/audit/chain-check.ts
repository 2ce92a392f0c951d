import { isSignedBy } from './ledger-key.ts';
import {
  checkpointOf,
  contentsOf,
  hashOfEvent,
  hashOfSeal,
  MARK_LENGTH,
  markOf,
  type Seal,
  type StoredEvent,
} from './seal.ts';

/** Stands for the signer of a seal that has none. */
export const UNSIGNED = 'none';

/** What the auditor brings from outside the database. */
export interface Trust {
  signers: string[];
  checkpoint?: string | undefined;
}

/** Honest sealing lags by seconds, or by as long as every server was down. */
const LATE_MS = 3_600_000;

/** Seals in a row that were each made long after their oldest event, as a rewritten chain's would be. */
interface LateSeals {
  first: Seal;
  last: number;
  oldestEventAt: number;
}

/** Checks a chain as it streams by: each seal's events, and then the seal. */
export class ChainCheck {
  head: Seal | undefined;
  sealedEvents = 0;
  /** All of them, so that an honest outage does not hide a later rewrite. */
  readonly late: LateSeals[] = [];
  #events: { seq: number; at: number; hash: string }[] = [];
  /** The first and last seal of each signer that nothing vouches for. */
  readonly #strangers = new Map<string, [number, number]>();
  readonly #vouchedThrough: number;

  constructor(
    private readonly trust: Trust,
    private readonly report: (finding: string) => void,
  ) {
    this.#vouchedThrough = Number.parseInt(trust.checkpoint ?? '0', 10);
  }

  event(event: StoredEvent): void {
    this.#events.push({ seq: event.seq, at: event.at, hash: hashOfEvent(event) });
  }

  seal(seal: Seal): void {
    const { head, report } = this;
    const { number } = seal;
    const expected = (head?.number ?? 0) + 1;
    if (number !== expected) report(`Seals are missing: ${expected} should come next, and ${number} does.`);
    else if (contentsOf(this.#events.map(({ hash }) => hash)) !== seal.contents) this.#locate(seal);
    if (number === expected && seal.previous !== (head ? hashOfSeal(head) : ''))
      report(`Seal ${number} does not follow from the one before it: one of them was changed.`);
    if (number === this.#vouchedThrough && checkpointOf(seal) !== this.trust.checkpoint)
      report(`Seal ${number} is not the checkpoint’s: the ledger was rewritten at or before it.`);
    this.#checkSigner(seal);
    if (number > this.#vouchedThrough) this.#noteIfLate(seal);

    this.sealedEvents += this.#events.length;
    this.#events = [];
    this.head = seal;
  }

  end(): void {
    const last = this.head?.number ?? 0;
    if (last < this.#vouchedThrough)
      this.report(
        `The tail was cut: the checkpoint is of seal ${this.#vouchedThrough}, and only ${last} remain.`,
      );
    for (const [signer, [from, to]] of this.#strangers) {
      const [what, excuse] =
        signer === UNSIGNED
          ? ['are not signed', 'If SIGNOFF_LEDGER_KEY was unset then']
          : ['are signed by another key', 'If your own records show that it was yours'];
      this.report(`Seals from ${from} to ${to} ${what}. ${excuse}, add --key ${signer}`);
    }
  }

  #checkSigner(seal: Seal): void {
    const { number, signer, signature } = seal;
    if (signer !== null && !isSignedBy(signer, hashOfSeal(seal), signature ?? '')) {
      this.report(`Seal ${number} was changed: its signature does not match.`);
      return;
    }
    const name = signer ?? UNSIGNED;
    if (number <= this.#vouchedThrough || this.trust.signers.includes(name)) return;
    this.#strangers.set(name, [this.#strangers.get(name)?.[0] ?? number, number]);
  }

  #noteIfLate(seal: Seal): void {
    const oldestEventAt = this.#events.reduce((oldest, { at }) => Math.min(oldest, at), seal.sealedAt);
    if (seal.sealedAt - oldestEventAt <= LATE_MS) return;
    const run = this.late.at(-1);
    if (run?.last === seal.number - 1) run.last = seal.number;
    else this.late.push({ first: seal, last: seal.number, oldestEventAt });
  }

  /** The marks only point at the damage. That there is some is proven by `contents`. */
  #locate({ number, marks }: Seal): void {
    const sealed: string[] = marks.match(new RegExp(`.{${MARK_LENGTH}}`, 'g')) ?? [];
    const findings: string[] = [];
    let next = 0;
    let after = this.head ? `event ${this.head.through}` : 'the start';
    let strangers: number[] = [];
    const closeGap = (missing: number) => {
      const what = missing === 0 ? 'inserted' : 'changed, or put in another’s place';
      findings.push(...strangers.map((seq) => `Event ${seq} was ${what}.`));
      const removed = missing - strangers.length;
      if (removed > 0)
        findings.push(`${removed} ${removed === 1 ? 'event was' : 'events were'} removed after ${after}.`);
      strangers = [];
    };
    for (const { seq, hash } of this.#events) {
      const place = sealed.indexOf(markOf(hash), next);
      if (place < 0) strangers.push(seq);
      else {
        closeGap(place - next);
        next = place + 1;
        after = `event ${seq}`;
      }
    }
    closeGap(sealed.length - next);
    if (findings.length === 0) findings.push(`The events of seal ${number} are not those that it sealed.`);
    for (const finding of findings) this.report(finding);
  }
}

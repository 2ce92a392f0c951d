import { hash } from 'node:crypto';
import type { LedgerEvent } from '../changes.ts';
import type { LedgerKey } from './ledger-key.ts';

export interface StoredEvent extends LedgerEvent {
  seq: number;
}

/** One link of the chain. It covers every event after the previous link's, up to `through`. */
export interface Seal {
  number: number;
  through: number;
  /** The latest time of any event sealed so far. */
  latest: number;
  sealedAt: number;
  /** The hash of its events' hashes. */
  contents: string;
  /** The start of each event's hash, which tells an auditor which event is amiss. */
  marks: string;
  /** The hash of the seal before it. Empty in the first. */
  previous: string;
  /** The public key, and its signature of this seal's hash. */
  signer: string | null;
  signature: string | null;
}

export const MARK_LENGTH = 8;

// Stored chains were made with these recipes, so none of them may ever change.

export const hashOfEvent = ({ seq, at, type, actor, agent, task, call, data }: StoredEvent): string =>
  hash('sha256', JSON.stringify([seq, at, type, actor, agent, task, call, data]));

export const contentsOf = (hashes: string[]): string => hash('sha256', hashes.join(''));

export const markOf = (eventHash: string): string => eventHash.slice(0, MARK_LENGTH);

export function hashOfSeal(seal: Omit<Seal, 'signature'>): string {
  const { number, through, latest, sealedAt, contents, marks, previous, signer } = seal;
  return hash(
    'sha256',
    JSON.stringify([number, through, latest, sealedAt, contents, marks, previous, signer]),
  );
}

/** What an auditor keeps elsewhere. It vouches for this seal and for everything before it. */
export const checkpointOf = (seal: Seal): string => `${seal.number}:${hashOfSeal(seal)}`;

/** `events` are the next ones after `head`, in order, with none left that could still commit among them. */
export function nextSeal(
  head: Seal | undefined,
  events: StoredEvent[],
  now: number,
  key: LedgerKey | undefined,
): Seal {
  const hashes = events.map(hashOfEvent);
  const unsigned = {
    number: (head?.number ?? 0) + 1,
    through: Math.max(...events.map(({ seq }) => seq)),
    latest: Math.max(head?.latest ?? 0, ...events.map(({ at }) => at)),
    sealedAt: now,
    contents: contentsOf(hashes),
    marks: hashes.map(markOf).join(''),
    previous: head ? hashOfSeal(head) : '',
    signer: key?.publicKey ?? null,
  };
  return { ...unsigned, signature: key?.sign(hashOfSeal(unsigned)) ?? null };
}

/** A seal, with the metrics' totals up to it. They commit together, so each event is counted once. */
export interface Sealed {
  seal: Seal;
  totals: unknown;
}

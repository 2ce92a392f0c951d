import type { Cost } from '../calls/allowances.ts';
import { LatestRows } from './latest-rows.ts';

const [PARTY, AMOUNT, UNTIL, CALLS, SUM, FIELDS] = [0, 1, 2, 3, 4, 5];
const COSTS_IN_A_CHUNK = 4_096;

/** With `by`, a key ends in a digest. Its first 52 bits tell a million customers apart. */
function partyOf(key: string): number {
  const slash = key.indexOf('/');
  return slash < 0 ? 0 : Number.parseInt(key.slice(slash + 1, slash + 14), 16);
}

/** A running sum must not drift, however many amounts have come and gone. */
const rounded = (sum: number): number => (Number.isInteger(sum) ? sum : Number(sum.toFixed(9)));

/**
 * What still counts in one limit or budget. A month's budget may hold a million costs, so they are rows of numbers,
 * oldest first, and a party's totals are kept in its latest row.
 */
export class PastCosts {
  readonly #chunks = new Map<number, Float64Array>();
  readonly #latest = new LatestRows((row) => (row < this.#first ? undefined : this.#read(row, PARTY)));
  #first = 0;
  #next = 0;

  usedAt(key: string, now: number): { calls: number; sum: number } | undefined {
    this.#expire(now);
    const row = this.#latest.get(partyOf(key));
    return row === undefined ? undefined : { calls: this.#read(row, CALLS), sum: this.#read(row, SUM) };
  }

  add({ key, amount, until }: Pick<Cost, 'key' | 'amount' | 'until'>, now: number): void {
    const { calls = 0, sum = 0 } = this.usedAt(key, now) ?? {};
    const [row, party] = [this.#next++, partyOf(key)];
    if (row % COSTS_IN_A_CHUNK === 0)
      this.#chunks.set(row / COSTS_IN_A_CHUNK, new Float64Array(COSTS_IN_A_CHUNK * FIELDS));
    this.#write(row, PARTY, [party, amount, until, calls + 1, rounded(sum + amount)]);
    this.#latest.set(party, row);
  }

  #expire(now: number): void {
    while (this.#first < this.#next && this.#read(this.#first, UNTIL) <= now) {
      const row = this.#first++;
      const party = this.#read(row, PARTY);
      const latest = this.#latest.get(party) ?? row;
      const sum = rounded(this.#read(latest, SUM) - this.#read(row, AMOUNT));
      if (latest !== row) this.#write(latest, CALLS, [this.#read(latest, CALLS) - 1, sum]);
      if (this.#first % COSTS_IN_A_CHUNK === 0) this.#chunks.delete(this.#first / COSTS_IN_A_CHUNK - 1);
    }
  }

  #read(row: number, field: number): number {
    return this.#chunkOf(row)?.[(row % COSTS_IN_A_CHUNK) * FIELDS + field] ?? 0;
  }

  #write(row: number, field: number, values: number[]): void {
    this.#chunkOf(row)?.set(values, (row % COSTS_IN_A_CHUNK) * FIELDS + field);
  }

  #chunkOf(row: number): Float64Array | undefined {
    return this.#chunks.get(Math.floor(row / COSTS_IN_A_CHUNK));
  }
}

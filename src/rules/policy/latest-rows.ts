const FEWEST_SLOTS = 64;

/**
 * Each party's latest row, in a hash table of plain numbers. A `Map` of a million parties takes ten times the
 * memory. A slot holds its row plus one, and a row that has lapsed stays until the table is next rebuilt.
 */
export class LatestRows {
  #slots = new Uint32Array(FEWEST_SLOTS);
  #taken = 0;

  /** `partyIn` gives nothing for a row that has lapsed. Parties are digests, so they spread evenly. */
  constructor(readonly partyIn: (row: number) => number | undefined) {}

  get(party: number): number | undefined {
    const held = this.#slots[this.#slotOf(party)];
    return held ? held - 1 : undefined;
  }

  set(party: number, row: number): void {
    const slot = this.#slotOf(party);
    if (!this.#slots[slot]) this.#taken++;
    this.#slots[slot] = row + 1;
    if (this.#taken > this.#slots.length / 2) this.#rebuild();
  }

  #slotOf(party: number): number {
    for (let slot = party % this.#slots.length; ; slot = (slot + 1) % this.#slots.length) {
      const held = this.#slots[slot];
      if (!held || this.partyIn(held - 1) === party) return slot;
    }
  }

  #rebuild(): void {
    const old = this.#slots;
    const partyOf = (held: number) => (held ? this.partyIn(held - 1) : undefined);
    this.#taken = old.reduce((live, held) => live + Number(partyOf(held) !== undefined), 0);
    this.#slots = new Uint32Array(Math.max(FEWEST_SLOTS, this.#taken * 4));
    for (const held of old) {
      const party = partyOf(held);
      if (party !== undefined) this.#slots[this.#slotOf(party)] = held;
    }
  }
}

import type { RowHash } from '../../journal/row-hash.ts';

export const NONE = -1;

/** Stands in for a row's hash where rows are known by their place. */
export function placeHash(rowIndex: number): RowHash {
  return [rowIndex, 0, rowIndex, 0];
}

/**
 * A load's new rows by their hashes. It is a hash table of numbers, as a `Map` would take several
 * times the memory. Each row is in it once for each of its two hashes.
 */
export class HashedRows {
  /** By entry, which is twice the row's index, plus one for its second hash. */
  readonly #hashes: Uint32Array;
  readonly #nextAlike: Int32Array;
  /** By slot: the first and the last entry that have the slot's hash. */
  readonly #first: Int32Array;
  readonly #last: Int32Array;

  constructor(total: number) {
    this.#hashes = new Uint32Array(total * 4);
    this.#nextAlike = new Int32Array(total * 2).fill(NONE);
    this.#first = new Int32Array(total * 3 + 1).fill(NONE);
    this.#last = new Int32Array(this.#first.length);
  }

  add(rowIndex: number, hash: RowHash): void {
    const [low, high, otherLow, otherHigh] = hash;
    this.#hashes.set(hash, rowIndex * 4);
    this.#link(rowIndex * 2, low, high);
    if (low !== otherLow || high !== otherHigh) this.#link(rowIndex * 2 + 1, otherLow, otherHigh);
  }

  /** The slot of the rows that have this hash, or `NONE`. */
  find(low: number, high: number): number {
    const slot = this.#slotOf(low, high);
    return this.#first[slot] === NONE ? NONE : slot;
  }

  /**
   * Gives a function that hands out a slot's rows in order, and `NONE` when they are used up.
   *
   * @param taken By row index. A row that is marked there is passed over, and the others get marked.
   */
  taker(taken: Uint8Array): (slot: number) => number {
    const cursors = this.#first.slice();
    return (slot) => {
      let entry = cursors[slot] ?? NONE;
      while (entry !== NONE && taken[entry >> 1]) entry = this.#nextAlike[entry] ?? NONE;
      if (slot !== NONE) cursors[slot] = entry;
      if (entry === NONE) return NONE;
      taken[entry >> 1] = 1;
      return entry >> 1;
    };
  }

  #link(entry: number, low: number, high: number): void {
    const slot = this.#slotOf(low, high);
    if (this.#first[slot] === NONE) this.#first[slot] = entry;
    else this.#nextAlike[this.#last[slot] ?? 0] = entry;
    this.#last[slot] = entry;
  }

  /** The slot that has this hash, or the free one that it would get. */
  #slotOf(low: number, high: number): number {
    const slots = this.#first.length;
    for (let slot = low % slots; ; slot = (slot + 1) % slots) {
      const entry = this.#first[slot] ?? NONE;
      if (entry === NONE) return slot;
      if (this.#hashes[entry * 2] === low && this.#hashes[entry * 2 + 1] === high) return slot;
    }
  }
}

const WORDS = 4;
const FIRST_SLOTS = 1024;
const MOST_FILLED = 0.75;

/** GUIDs at 16 bytes each. A `Set` of their texts takes several times the memory. */
export class IdSet {
  size = 0;
  #words = new Uint32Array(FIRST_SLOTS * WORDS);
  #isUsed = new Uint8Array(FIRST_SLOTS);

  /** Whether the id is new. */
  add(id: string): boolean {
    if (this.size >= this.#isUsed.length * MOST_FILLED) this.#grow();
    return this.#put(wordsOf(id));
  }

  has(id: string): boolean {
    return this.#isUsed[this.#slotOf(wordsOf(id))] === 1;
  }

  #put(words: readonly number[]): boolean {
    const slot = this.#slotOf(words);
    if (this.#isUsed[slot]) return false;
    this.#isUsed[slot] = 1;
    this.#words.set(words, slot * WORDS);
    this.size++;
    return true;
  }

  /** The slot that holds the id, or the free one that would. */
  #slotOf(words: readonly number[]): number {
    const mask = this.#isUsed.length - 1;
    for (let slot = hashOf(words) & mask; ; slot = (slot + 1) & mask) {
      if (!this.#isUsed[slot]) return slot;
      if (words.every((word, at) => this.#words[slot * WORDS + at] === word)) return slot;
    }
  }

  #grow(): void {
    const [words, isUsed] = [this.#words, this.#isUsed];
    this.#words = new Uint32Array(words.length * 2);
    this.#isUsed = new Uint8Array(isUsed.length * 2);
    this.size = 0;
    isUsed.forEach((used, slot) => {
      if (used) this.#put([...words.subarray(slot * WORDS, (slot + 1) * WORDS)]);
    });
  }
}

function wordsOf(id: string): number[] {
  const digits = id.replaceAll('-', '');
  return [0, 8, 16, 24].map((at) => parseInt(digits.slice(at, at + 8), 16));
}

/** Sequential ids differ in few bits, so every bit has to reach the low ones. */
function hashOf(words: readonly number[]): number {
  return words.reduce((hash, word) => {
    const mixed = Math.imul(hash ^ word ^ (word >>> 16), 0x85ebca6b);
    return mixed ^ (mixed >>> 15);
  }, 0);
}

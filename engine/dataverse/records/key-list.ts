import type { Key } from './key.ts';

/** Keys of one width, laid end to end: an array for each would outweigh its values. */
export class KeyList {
  readonly #width: number;
  readonly #parts: (Key[number] | undefined)[] = [];
  #length = 0;

  constructor(width: number) {
    this.#width = width;
  }

  get length(): number {
    return this.#length;
  }

  /** How many keys there are, without the gaps. */
  countPresent(): number {
    let present = 0;
    for (let at = 0; at < this.#parts.length; at += this.#width) {
      if (this.#parts[at] !== undefined) present++;
    }
    return present;
  }

  /** `undefined` keeps the place of a row that has no key. */
  push(key: Key | undefined): void {
    for (let part = 0; part < this.#width; part++) this.#parts.push(key?.[part]);
    this.#length++;
  }

  /** Leaves a gap. */
  drop(position: number): void {
    this.#parts.fill(undefined, position * this.#width, (position + 1) * this.#width);
  }

  at(position: number): Key | undefined {
    const start = position * this.#width;
    if (this.#parts[start] === undefined) return undefined;
    return this.#parts.slice(start, start + this.#width) as Key;
  }

  *[Symbol.iterator](): Generator<Key | undefined> {
    for (let position = 0; position < this.#length; position++) yield this.at(position);
  }

  /** The keys without the gaps. */
  *present(): Generator<Key> {
    for (const key of this) if (key) yield key;
  }
}

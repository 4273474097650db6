import { visitAll } from '../../event-loop.ts';
import { hashOf } from '../../collections.ts';
import { KeyList } from './key-list.ts';
import { looseToken, sureToken, type Key } from './key.ts';

const FIRST_CAPACITY = 16;
const END = -1;

/**
 * Keys that differ by `sureToken`, numbered in the order added. It is a hash table of numbers, as
 * a `Map` would keep a token for each key and take several times the memory.
 */
export class KeySet {
  readonly #keys: KeyList;
  /** Of each key's `looseToken`, so that keys which may be equal share a bucket. */
  #hashes = new Int32Array(FIRST_CAPACITY);
  /** The latest key in each bucket, and for each key the one before it there. */
  #latest = new Int32Array(FIRST_CAPACITY).fill(END);
  #before = new Int32Array(FIRST_CAPACITY);

  static async of(width: number, keys: Iterable<Key>): Promise<KeySet> {
    const set = new KeySet(width);
    await visitAll(keys, (key) => set.add(key));
    return set;
  }

  constructor(width: number) {
    this.#keys = new KeyList(width);
  }

  get size(): number {
    return this.#keys.length;
  }

  at(number: number): Key {
    return this.#keys.at(number) ?? [];
  }

  [Symbol.iterator](): Iterator<Key> {
    return this.#keys.present();
  }

  /** Gives the key's number, whether or not it is new. */
  add(key: Key): number {
    const hash = hashOf(looseToken(key));
    const known = this.#find(key, hash);
    if (known !== undefined) return known;
    const number = this.size;
    if (number === this.#hashes.length) this.#grow();
    this.#keys.push(key);
    this.#hashes[number] = hash;
    this.#link(number);
    return number;
  }

  numberOf(key: Key): number | undefined {
    return this.#find(key, hashOf(looseToken(key)));
  }

  /** The numbers of the keys that the server may hold equal to this one. */
  alike(key: Key): number[] {
    const token = looseToken(key);
    return this.#withHash(hashOf(token)).filter((number) => looseToken(this.at(number)) === token);
  }

  /** How many earlier keys the server may hold equal to this one. */
  rankOf(number: number): number {
    const earlier = this.#withHash(this.#hashes[number] ?? 0).filter((other) => other < number);
    if (earlier.length === 0) return 0;
    const token = looseToken(this.at(number));
    return earlier.filter((other) => looseToken(this.at(other)) === token).length;
  }

  #find(key: Key, hash: number): number | undefined {
    return this.#withHash(hash).find((number) => sureToken(this.at(number)) === sureToken(key));
  }

  #withHash(hash: number): number[] {
    const numbers: number[] = [];
    let number = this.#latest[this.#bucketOf(hash)] ?? END;
    for (; number !== END; number = this.#before[number] ?? END) {
      if (this.#hashes[number] === hash) numbers.push(number);
    }
    return numbers;
  }

  #bucketOf(hash: number): number {
    return hash & (this.#latest.length - 1);
  }

  #link(number: number): void {
    const bucket = this.#bucketOf(this.#hashes[number] ?? 0);
    this.#before[number] = this.#latest[bucket] ?? END;
    this.#latest[bucket] = number;
  }

  #grow(): void {
    const hashes = new Int32Array(this.size * 2);
    hashes.set(this.#hashes);
    this.#hashes = hashes;
    this.#latest = new Int32Array(hashes.length).fill(END);
    this.#before = new Int32Array(hashes.length);
    for (let number = 0; number < this.size; number++) this.#link(number);
  }
}

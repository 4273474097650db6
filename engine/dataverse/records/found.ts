import { sizeOf } from '../../size.ts';
import { isGuid } from '../../values/guid.ts';
import type { KeySet } from './key-set.ts';
import type { Key } from './key.ts';
import type { StoredRecord } from './record.ts';

const GUID_LENGTH = 36;
const NO_FIELDS = Object.freeze({});
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export function withoutFields({ id }: Pick<StoredRecord, 'id'>): StoredRecord {
  return { id, fields: NO_FIELDS };
}

export function lacksFields({ fields }: StoredRecord): boolean {
  return fields === NO_FIELDS;
}

/** How records that are found save memory. */
export interface Holding {
  /** Lets them lose their fields. */
  readonly idsOnly?: boolean;
  /** The size of the fields that are kept. Records that are found beyond it lose theirs. */
  readonly room?: number;
  /** Gives the form in which one within that room is kept. */
  readonly hold?: (record: StoredRecord) => StoredRecord;
}

/** The records that the server holds equal to each key. */
export class Found {
  readonly keys: KeySet;
  readonly #records = new Map<number, StoredRecord[]>();
  /** The id of each key's only record, or zeros: a fifth of the memory that a record takes. */
  readonly #ids: Uint8Array;
  #room: number;
  readonly #hold: Holding['hold'];

  constructor(keys: KeySet, { idsOnly = false, room = Infinity, hold }: Holding = {}) {
    this.#room = idsOnly ? Infinity : room;
    this.#hold = hold;
    this.keys = keys;
    this.#ids = new Uint8Array(idsOnly ? keys.size * GUID_LENGTH : 0);
  }

  get(key: Key): readonly StoredRecord[] {
    const number = this.keys.numberOf(key);
    return number === undefined ? [] : this.at(number);
  }

  set(key: Key, records: readonly StoredRecord[]): void {
    this.#setAt(
      this.keys.add(key),
      records.map((record) => this.#asHeld(record)),
    );
  }

  /** By the key's number in `keys`. */
  at(number: number): readonly StoredRecord[] {
    if (!this.#ids[number * GUID_LENGTH]) return this.#records.get(number) ?? [];
    return [withoutFields({ id: decoder.decode(this.#slot(number)) })];
  }

  addAt(number: number, given: StoredRecord): void {
    const record = this.#asHeld(given);
    const listed = this.#records.get(number);
    if (listed) listed.push(record);
    else this.#setAt(number, [...this.at(number), record]);
  }

  #asHeld(record: StoredRecord): StoredRecord {
    if (this.#room === Infinity || lacksFields(record)) return record;
    if ((this.#room -= sizeOf(record.fields)) < 0) return withoutFields(record);
    return this.#hold?.(record) ?? record;
  }

  #setAt(number: number, records: readonly StoredRecord[]): void {
    const slot = this.#slot(number);
    const id = records.length === 1 ? records[0]?.id : undefined;
    if (id?.length === slot.length && isGuid(id)) {
      encoder.encodeInto(id, slot);
      this.#records.delete(number);
    } else {
      slot.fill(0);
      this.#records.set(number, [...records]);
    }
  }

  /** A record that several keys name comes once for each. */
  *records(): Generator<StoredRecord> {
    for (let number = 0; number < this.keys.size; number++) yield* this.at(number);
  }

  /** Empty for a key that has none. */
  #slot(number: number): Uint8Array {
    return this.#ids.subarray(number * GUID_LENGTH, (number + 1) * GUID_LENGTH);
  }
}

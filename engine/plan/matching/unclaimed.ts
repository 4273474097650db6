import { addTo } from '../../collections.ts';
import type { Column } from '../../dataverse/metadata/table.ts';
import { cleanToken, type Key } from '../../dataverse/records/key.ts';
import { keyOf, type StoredRecord } from '../../dataverse/records/record.ts';
import { visitAll } from '../../event-loop.ts';

export interface KeyedRecord extends StoredRecord {
  readonly key: Key;
}

function unpaddedToken(key: Key): string {
  const unpadded = (text: string): string => cleanToken([text]).replace(/^0+(?=\d+$)/, '');
  return cleanToken(key.map((part) => (typeof part === 'string' ? unpadded(part) : part)));
}

/**
 * The records in a sync's scope that no row's key has found. Having read them, a sync can see
 * likenesses that no query by value would, before it replaces a record by its twin.
 */
export class UnclaimedRecords {
  readonly #byToken: ReadonlyMap<string, readonly KeyedRecord[]>;

  static async of(
    keyColumns: readonly Column[],
    records: readonly StoredRecord[],
  ): Promise<UnclaimedRecords> {
    const byToken = new Map<string, KeyedRecord[]>();
    await visitAll(records, (record) => {
      const key = keyOf(keyColumns, record.fields);
      if (key) addTo(byToken, unpaddedToken(key), { ...record, key });
    });
    return new UnclaimedRecords(byToken);
  }

  private constructor(byToken: ReadonlyMap<string, readonly KeyedRecord[]>) {
    this.#byToken = byToken;
  }

  /** Those whose key differs at most in invisible marks, spaces around it and leading zeros. */
  like(key: Key): readonly KeyedRecord[] {
    return this.#byToken.size === 0 ? [] : (this.#byToken.get(unpaddedToken(key)) ?? []);
  }

  /** Those whose key looks the same. */
  sameAs(key: Key): KeyedRecord[] {
    return this.like(key).filter((record) => cleanToken(record.key) === cleanToken(key));
  }
}

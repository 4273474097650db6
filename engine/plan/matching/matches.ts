import { isStored, Overflow } from '../../changes/overflow.ts';
import { PAGE_SIZE } from '../../dataverse/client.ts';
import type { Column } from '../../dataverse/metadata/table.ts';
import {
  askByValue,
  findRecords,
  readByIds,
  type RecordQuery,
  type ScanOptions,
} from '../../dataverse/records/find-records.ts';
import { lacksFields, withoutFields, type Found } from '../../dataverse/records/found.ts';
import type { KeyList } from '../../dataverse/records/key-list.ts';
import type { Key } from '../../dataverse/records/key.ts';
import { READ_SIZE, recordsPerRead, typicalSize } from '../../dataverse/records/record-size.ts';
import type { StoredRecord } from '../../dataverse/records/record.ts';
import { visitAll } from '../../event-loop.ts';
import { sizeOf } from '../../size.ts';
import type { SourceRow } from '../../source/source.ts';
import { findByAnyForm } from './key-forms.ts';
import type { UnclaimedRecords } from './unclaimed.ts';

/** Up to this many old values are read with the keys. Beyond it they are read block by block. */
const MOST_VALUES_HELD = 1_500_000;
/** A record that is held takes as much memory as several values, however few it has. */
const MOST_RECORDS_HELD = 200_000;
/** The records beyond it are read again with their blocks. */
const MOST_SIZE_HELD = 48_000_000;
/** Larger ones would make a page of them too large. */
const LARGEST_RECORD_HELD = (2 * READ_SIZE) / PAGE_SIZE;

export interface MatchOptions extends ScanOptions {
  /** Read with the keys whatever their number, for `visit` to see. */
  readonly alsoRead?: readonly Column[];
}

/** Which existing records the source's keys name, and what those records hold. */
export class Matches {
  readonly warnings: string[] = [];
  readonly #query: RecordQuery;
  readonly #keys: KeyList;
  readonly #found: Found;
  readonly #holdsValues: boolean;
  /** About how large the next records will be. */
  #recordSize = 0;

  static async resolve(query: RecordQuery, keys: KeyList, options: MatchOptions): Promise<Matches> {
    // An export has keys only in its edited rows, and a resumed run in its open ones.
    const wanted = keys.countPresent();
    const size = await typicalSize(query, wanted);
    const values = query.columns.length > 0 ? wanted * (query.columns.length + 1) : 0;
    const holdsValues =
      values === 0 ||
      (!query.whole &&
        values <= MOST_VALUES_HELD &&
        wanted <= MOST_RECORDS_HELD &&
        size <= LARGEST_RECORD_HELD);
    const idsOnly = values === 0 || !holdsValues;
    const columns = [...(holdsValues ? query.columns : []), ...(options.alsoRead ?? [])];
    const overflow = new Overflow({ all: true });
    const { found, warnings } = await findByAnyForm(keys.present(), (all) =>
      findRecords({ ...query, columns, whole: false }, all, {
        ...options,
        idsOnly,
        room: MOST_SIZE_HELD,
        hold: (record) => overflow.fields(record, 'fields'),
      }),
    );
    const matches = new Matches(query, keys, found, holdsValues);
    matches.warnings.push(...warnings);
    matches.#recordSize = size;
    return matches;
  }

  private constructor(query: RecordQuery, keys: KeyList, found: Found, holdsValues: boolean) {
    this.#query = query;
    this.#keys = keys;
    this.#found = found;
    this.#holdsValues = holdsValues;
  }

  /** Gives the keys that have found nothing the records whose keys look the same. */
  async claim(unclaimed: UnclaimedRecords): Promise<void> {
    await visitAll(this.#keys.present(), (key) => {
      const records = this.recordsOf(key).length > 0 ? [] : unclaimed.sameAs(key);
      if (records.length > 0) this.#found.set(key, records.map(withoutFields));
    });
  }

  /** How many rows to give `recordsFor` next, at most. */
  get rowsAtOnce(): number {
    return recordsPerRead(this.#recordSize);
  }

  /** Every record that some row's key names, whether or not that row loads. */
  matchedIds(): Promise<Set<string>> {
    return idsIn(this.#found);
  }

  /** The record that a row's key names, if it names exactly one. */
  idAt(rowIndex: number): string | undefined {
    const key = this.#keys.at(rowIndex);
    const records = key ? this.#found.get(key) : [];
    return records.length === 1 ? records[0]?.id : undefined;
  }

  /** They may lack their values. */
  recordsOf(key: Key): readonly StoredRecord[] {
    return this.#found.get(key);
  }

  /** The records that each row matches, with their values. */
  async recordsFor(
    rows: readonly { readonly row: SourceRow; readonly key?: Key }[],
  ): Promise<(readonly StoredRecord[])[]> {
    // A lookup in a key may by now point at another record than it did when the keys were matched.
    if (this.#query.keyColumns.some(({ type }) => type === 'lookup')) {
      const { keys } = this.#found;
      await this.#ask(
        rows.flatMap(({ key }) => (key && keys.numberOf(key) === undefined ? [key] : [])),
      );
    }
    // Fields that have left memory are read once, here.
    const candidates = rows.map(({ key }) =>
      (key ? this.#found.get(key) : []).map((it) => (isStored(it) ? { ...it } : it)),
    );
    const unread = candidates.flat().flatMap((record) => (this.#isUnread(record) ? record.id : []));
    const earlier = rows.flatMap(({ row }) => row.recordId ?? []);
    const read = await readByIds(this.#query, [...unread, ...earlier]);
    // One read of small records does not show that the large ones are over.
    if (read.size > 0)
      this.#recordSize = Math.max(sizeOf([...read.values()]) / read.size, this.#recordSize / 2);

    return rows.map(({ row }, position) => {
      const own = row.recordId === undefined ? undefined : read.get(row.recordId);
      if (own) return [own];
      const records = candidates[position] ?? [];
      if (unread.length === 0) return records;
      return records.flatMap((it) => (this.#isUnread(it) ? (read.get(it.id) ?? []) : it));
    });
  }

  #isUnread(record: StoredRecord): boolean {
    return !this.#holdsValues || (this.#query.columns.length > 0 && lacksFields(record));
  }

  async #ask(keys: readonly Key[]): Promise<void> {
    const { found } = await findByAnyForm(keys, (all) => askByValue(this.#query, all));
    for (const key of keys) this.#found.set(key, found.get(key));
  }
}

export async function idsIn(found: Found): Promise<Set<string>> {
  const ids = new Set<string>();
  await visitAll(found.records(), ({ id }) => ids.add(id));
  return ids;
}

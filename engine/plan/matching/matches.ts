import { visitAll } from '../../event-loop.ts';
import type { Column } from '../../dataverse/metadata/table.ts';
import {
  askByValue,
  findRecords,
  readByIds,
  type RecordQuery,
  type ScanOptions,
} from '../../dataverse/records/find-records.ts';
import type { Found } from '../../dataverse/records/found.ts';
import type { KeyList } from '../../dataverse/records/key-list.ts';
import { looseToken, sureToken } from '../../dataverse/records/key.ts';
import type { StoredRecord } from '../../dataverse/records/record.ts';
import type { Change } from '../../changes/change.ts';
import type { ConvertedRow } from '../convert.ts';
import { ACTIVE, stateFields } from '../../dataverse/records/record-state.ts';
import { findPadded } from './padded-keys.ts';
import { findRepeatedKeys, type RepeatedKeyGroup } from './repeated-keys.ts';

/** Up to this many old values are read with the keys. Beyond it they are read block by block. */
const MOST_VALUES_HELD = 1_500_000;
/** A record that is held takes as much memory as several values, however few it has. */
const MOST_RECORDS_HELD = 200_000;

export interface MatchOptions extends ScanOptions {
  /** Read with the keys whatever their number, for `visit` to see. */
  readonly alsoRead?: readonly Column[];
  readonly dryRun: boolean;
}

/** Which existing records the source's keys name, and what those records hold. */
export class Matches {
  readonly groups: readonly RepeatedKeyGroup[];
  readonly warnings: string[] = [];
  readonly #query: RecordQuery;
  readonly #keys: KeyList;
  readonly #found: Found;
  readonly #holdsValues: boolean;
  readonly #dryRun: boolean;
  readonly #groupOfRow = new Map<number, RepeatedKeyGroup>();
  /** Records that a later row of their group will need, as the earlier rows left them. */
  readonly #latest = new Map<string, StoredRecord>();
  readonly #createdInLane = new Map<RepeatedKeyGroup, StoredRecord>();
  readonly #deletedInLane = new Set<string>();

  static async resolve(query: RecordQuery, keys: KeyList, options: MatchOptions): Promise<Matches> {
    const values = keys.length * (query.columns.length + (query.withEtags ? 1 : 0));
    const holdsValues =
      values === 0 || (values <= MOST_VALUES_HELD && keys.length <= MOST_RECORDS_HELD);
    const idsOnly = values === 0 || !holdsValues;
    const columns = [...(holdsValues ? query.columns : []), ...(options.alsoRead ?? [])];
    const { found, warnings } = await findPadded(keys.present(), (all) =>
      findRecords({ ...query, columns }, all, { ...options, idsOnly }),
    );
    const groups = await findRepeatedKeys(keys, (key) => found.get(key)[0]?.id ?? looseToken(key));
    const matches = new Matches(query, keys, found, groups, holdsValues, options.dryRun);
    matches.warnings.push(...warnings);
    return matches;
  }

  private constructor(
    query: RecordQuery,
    keys: KeyList,
    found: Found,
    groups: readonly RepeatedKeyGroup[],
    holdsValues: boolean,
    dryRun: boolean,
  ) {
    this.#query = query;
    this.#keys = keys;
    this.#found = found;
    this.#holdsValues = holdsValues;
    this.#dryRun = dryRun;
    this.groups = groups;
    for (const group of this.groups) for (const row of group.rows) this.#groupOfRow.set(row, group);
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

  /** The first of the rows whose key is surely this row's. */
  firstWithKeyOf(rowIndex: number): number {
    const group = this.#groupOfRow.get(rowIndex);
    if (!group) return rowIndex;
    const tokenAt = (index: number): string => sureToken(this.#keys.at(index) ?? []);
    const token = tokenAt(rowIndex);
    return group.rows.find((index) => tokenAt(index) === token) ?? rowIndex;
  }

  /** The group of a row that must wait for an earlier one. */
  waitsIn(rowIndex: number): RepeatedKeyGroup | undefined {
    const group = this.#groupOfRow.get(rowIndex);
    return group?.rows[0] === rowIndex ? undefined : group;
  }

  /** The records that each row matches, with their values. */
  async recordsFor(rows: readonly ConvertedRow[]): Promise<(readonly StoredRecord[])[]> {
    const twins = rows.filter((row) => this.#twinOf(row));
    // A lookup in a key may by now point at another record than it did when the keys were matched.
    if (this.#query.keyColumns.some(({ type }) => type === 'lookup')) {
      const { keys } = this.#found;
      await this.askAgain(rows.filter(({ key }) => key && keys.numberOf(key) === undefined));
    }
    // A dry run has written nothing to ask about. Most collations hold such keys equal.
    if (!this.#dryRun) await this.askAgain(twins);
    const candidates = rows.map((row) => {
      const twin = this.#dryRun ? this.#twinOf(row) : undefined;
      const found = twin ? [twin] : ((row.key && this.#found.get(row.key)) ?? []);
      return this.#deletedInLane.size > 0
        ? found.filter(({ id }) => !this.#deletedInLane.has(id))
        : found;
    });
    const unread = this.#holdsValues
      ? []
      : candidates.flat().flatMap(({ id }) => (this.#latest.has(id) ? [] : [id]));
    const earlier = rows.flatMap(({ row }) => row.recordId ?? []);
    const read = await readByIds(this.#query, [...unread, ...earlier]);

    return rows.map(({ row }, position) => {
      const own = row.recordId === undefined ? undefined : read.get(row.recordId);
      if (own) return [own];
      const records = (candidates[position] ?? []).flatMap(
        (record) =>
          this.#latest.get(record.id) ?? (this.#holdsValues ? record : (read.get(record.id) ?? [])),
      );
      if (this.hasLaterRows(row.index)) {
        for (const record of records) this.#latest.set(record.id, record);
      }
      return records;
    });
  }

  /** Forgets what was known of these rows' records, and asks Dataverse. */
  async askAgain(rows: readonly ConvertedRow[]): Promise<void> {
    const keys = rows.flatMap(({ key }) => (key ? [key] : []));
    const { found } = await findPadded(keys, (all) => askByValue(this.#query, all));
    for (const key of keys) {
      const records = found.get(key);
      this.#found.set(key, records);
      for (const record of records) {
        if (this.#latest.has(record.id)) this.#latest.set(record.id, record);
      }
    }
  }

  /** Lets the later rows of a group be planned against what this change left. */
  written({ row, action, id, values, afterwards }: Change): void {
    const group = row && this.#groupOfRow.get(row.index);
    if (!group) return;
    if (action === 'delete') this.#deletedInLane.add(id);
    if (!this.hasLaterRows(row.index)) {
      this.#latest.delete(id);
      return;
    }
    const before = this.#latest.get(id);
    const held = action === 'create' ? stateFields(this.#query.table, ACTIVE) : before?.fields;
    const record = { ...before, id, fields: { ...held, ...values, ...afterwards } };
    this.#latest.set(id, record);
    if (action !== 'create') return;
    const created = { id, fields: {} };
    this.#createdInLane.set(group, created);
    this.#found.set(this.#keys.at(row.index) ?? [], [created]);
  }

  hasLaterRows(rowIndex: number): boolean {
    const group = this.#groupOfRow.get(rowIndex);
    return group !== undefined && group.rows.at(-1) !== rowIndex;
  }

  /** A record that this run created under a key that the server may hold equal to the row's. */
  #twinOf({ row, key }: ConvertedRow): StoredRecord | undefined {
    const group = this.#groupOfRow.get(row.index);
    if (!group || !key || this.#found.get(key).length > 0) return undefined;
    return this.#createdInLane.get(group);
  }
}

export async function idsIn(found: Found): Promise<Set<string>> {
  const ids = new Set<string>();
  await visitAll(found.records(), ({ id }) => ids.add(id));
  return ids;
}

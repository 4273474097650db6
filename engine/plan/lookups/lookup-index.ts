import type { Change } from '../../changes/change.ts';
import type { Column, Table } from '../../dataverse/metadata/table.ts';
import { findRecords, type RecordQuery } from '../../dataverse/records/find-records.ts';
import { sureToken } from '../../dataverse/records/key.ts';
import type { LookupSide } from '../../mapping/bind-mapping.ts';
import type { Value } from '../../values/value.ts';

/** One value that lookup cells hold, and the records that it stands for. */
export interface LookupEntry {
  readonly value: NonNullable<Value>;
  /** The id that its record gets if `createIfMissing` has to make one. */
  readonly plannedId: string;
  ids: readonly string[];
}

/**
 * The records of one table by the value of one column. Lookups that match on the same column share
 * an index, so that a missing record is created once for all of them.
 */
export class LookupIndex {
  readonly table: Table;
  readonly #query: RecordQuery;
  readonly #column: Column;
  readonly #idAt: (position: number) => string;
  readonly #entries = new Map<string, LookupEntry>();

  constructor(
    source: Pick<RecordQuery, 'client' | 'overlay'>,
    { table, keyColumn }: LookupSide,
    idAt: (position: number) => string,
  ) {
    this.table = table;
    this.#query = { ...source, table, keyColumns: [keyColumn], columns: [] };
    this.#column = keyColumn;
    this.#idAt = idAt;
  }

  /** The same source adds the same values in the same order, so a resumed run plans the same ids. */
  entry(value: NonNullable<Value>): LookupEntry {
    const token = sureToken([value]);
    let entry = this.#entries.get(token);
    if (!entry) {
      entry = { value, plannedId: this.#idAt(this.#entries.size), ids: [] };
      this.#entries.set(token, entry);
    }
    return entry;
  }

  /** Finds the records of every entry. */
  async resolve(): Promise<void> {
    const entries = [...this.#entries.values()];
    const keys = entries.map(({ value }) => [value]);
    const found = await findRecords(this.#query, keys);
    for (const entry of entries) entry.ids = found.get([entry.value]).map(({ id }) => id);
  }

  /** Gives an entry a record: a pending one of its value, or else the one that this change creates. */
  create(entry: LookupEntry): Change | undefined {
    const { value, plannedId } = entry;
    if (entry.ids.length === 0) {
      entry.ids =
        this.#query.overlay?.matching(this.#query, [[value]], []).map(({ id }) => id) ?? [];
    }
    if (entry.ids.length > 0) return undefined;
    entry.ids = [plannedId];
    const values = { [this.#column.name]: value };
    const table = this.table.logicalName;
    return { purpose: 'lookup', action: 'create', table, id: plannedId, values, key: values };
  }
}

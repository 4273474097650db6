import type { DataverseClient } from '../../dataverse/client.ts';
import { isUnique } from '../../dataverse/metadata/table.ts';
import { findRecords } from '../../dataverse/records/find-records.ts';
import { KeyList } from '../../dataverse/records/key-list.ts';
import { keyOf, plainValue, type StoredRecord } from '../../dataverse/records/record.ts';
import type { BoundMapping } from '../../mapping/bind-mapping.ts';
import { listSome, quote } from '../../wording.ts';
import { recordLabel, type Faults } from './faults.ts';

/** Checks that each row's key finds its record, and no other. */
export class OwnKeys {
  readonly #bound: BoundMapping;
  readonly #faults: Faults;
  /** Kept only where Dataverse does not keep them unique. */
  readonly #keys: KeyList | undefined;

  constructor(bound: BoundMapping, faults: Faults) {
    this.#bound = bound;
    this.#faults = faults;
    const names = bound.key.map(({ name }) => name);
    if (names.length > 0 && !isUnique(bound.table, names)) this.#keys = new KeyList(names.length);
  }

  see(record: StoredRecord): void {
    const { key, table, columns } = this.#bound;
    const blank = key.find(({ name }) => plainValue(record.fields[name]) === null);
    if (!blank) return this.#keys?.push(keyOf(key, record.fields));
    this.#faults.add(
      recordLabel(table, record),
      columns.find(({ column }) => column === blank)?.label ?? blank.name,
      `${blank.name} is empty, and it is a part of the key. Fill it in, or leave such records out with a filter.`,
    );
  }

  async check(client: DataverseClient): Promise<void> {
    if (!this.#keys) return;
    const { key: keyColumns, table, columns } = this.#bound;
    const found = await findRecords(
      { client, table, keyColumns, columns: [] },
      this.#keys.present(),
      {
        idsOnly: true,
      },
    );
    const labels = columns.filter((it) => keyColumns.includes(it.column)).map((it) => it.label);
    const reported = new Set<string>();
    for (const key of this.#keys.present()) {
      const [first = '', ...others] = found
        .get(key)
        .map(({ id }) => id)
        .sort();
      if (others.length === 0 || reported.has(first)) continue;
      reported.add(first);
      this.#faults.add(
        first,
        labels.join(' and '),
        `the key ${quote(key.join(', '))} is ambiguous: ${listSome(others, 3)} ${others.length > 1 ? 'have' : 'has'} it too. Make the keys differ, or set another "upsertKey".`,
      );
    }
  }
}

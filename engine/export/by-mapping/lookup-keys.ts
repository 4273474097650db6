import type { DataverseClient } from '../../dataverse/client.ts';
import { isUnique } from '../../dataverse/metadata/table.ts';
import { findRecords, readByIds } from '../../dataverse/records/find-records.ts';
import { activityColumns, isInactive, preferActive } from '../../dataverse/records/record-state.ts';
import { isReference, plainValue } from '../../dataverse/records/record.ts';
import type { Reference, StoredRecord } from '../../dataverse/records/record.ts';
import { sidesOf, type BoundColumn, type LookupSide } from '../../mapping/bind-mapping.ts';
import type { Value } from '../../values/value.ts';
import { listSome, quote } from '../../wording.ts';
import type { Faults } from './faults.ts';

interface Use {
  readonly key: NonNullable<Value>;
  /** The first record that points there. */
  readonly record: string;
}

/** The keys of the records that one mapped lookup points at. */
export class LookupKeys {
  readonly #client: DataverseClient;
  readonly #column: BoundColumn;
  readonly #sides: readonly LookupSide[];
  /** By id. `undefined` for a record that cannot be read. */
  readonly #keys = new Map<string, Value | undefined>();
  readonly #used = new Map<string, Use>();

  constructor(client: DataverseClient, column: BoundColumn) {
    this.#client = client;
    this.#column = column;
    this.#sides = sidesOf(column);
  }

  /** `undefined` if the record is in a table that this column does not look in. */
  sideOf({ table }: Reference): LookupSide | undefined {
    return this.#sides.find((side) => table === undefined || side.table.logicalName === table);
  }

  /** Reads the keys that these records need, and that are not known yet. */
  async read(records: readonly StoredRecord[]): Promise<void> {
    const { name } = this.#column.column;
    const references = records.map((it) => it.fields[name] ?? it.shown?.[name]).filter(isReference);
    for (const side of this.#sides.filter((it) => !isById(it))) {
      const { table, keyColumn } = side;
      const unknown = references.filter((it) => this.sideOf(it) === side && !this.#keys.has(it.id));
      const ids = [...new Set(unknown.map(({ id }) => id))];
      const query = { client: this.#client, table, columns: [keyColumn], plain: true };
      const found = await readByIds(query, ids);
      for (const id of ids) {
        const record = found.get(id);
        this.#keys.set(id, record && plainValue(record.fields[keyColumn.name]));
      }
    }
  }

  /** `null` if the record has no key, and `undefined` if it cannot be read. */
  keyOf(side: LookupSide, { id }: Reference): Value | undefined {
    return isById(side) ? id : this.#keys.get(id);
  }

  /** Notes that a cell names the record by this key. */
  use({ id }: Reference, key: Use['key'], record: () => string): void {
    if (this.#mayBeAmbiguous && !this.#used.has(id)) this.#used.set(id, { key, record: record() });
  }

  /** Asks Dataverse what a load would find by each key that was used. */
  async checkUses(faults: Faults): Promise<void> {
    if (this.#used.size === 0) return;
    const keys = Array.from(this.#used.values(), ({ key }) => [key]);
    const finders: ((key: Use['key']) => { id: string; isInactive: boolean }[])[] = [];
    for (const { table, keyColumn } of this.#sides) {
      const columns = activityColumns(table);
      const query = { client: this.#client, table, keyColumns: [keyColumn], columns };
      const found = await findRecords(query, keys);
      finders.push((key) =>
        found.get([key]).map((it) => ({ id: it.id, isInactive: isInactive(table, it) })),
      );
    }
    const places = this.#sides.map((it) => `${it.table.entitySet}.${it.keyColumn.name}`);
    for (const [id, { key, record }] of this.#used) {
      const matches = finders.flatMap((find) => find(key));
      const others = preferActive(matches, (it) => it.isInactive).filter((it) => it.id !== id);
      if (others.length === 0) continue;
      const rivals = listSome(others.map((it) => it.id).sort(), 3);
      faults.add(
        record,
        this.#column.label,
        `${quote(String(key))} is ambiguous in ${places.join(' and ')}: it stands for ${id}, but also matches ${rivals}. Make the values differ, or match on another "keyAttribute".`,
      );
    }
  }

  get #mayBeAmbiguous(): boolean {
    if (this.#sides.every(isById)) return false;
    return this.#sides.some((it, at) => at > 0 || !isUnique(it.table, [it.keyColumn.name]));
  }
}

function isById({ table, keyColumn }: LookupSide): boolean {
  return keyColumn.name === table.primaryId;
}

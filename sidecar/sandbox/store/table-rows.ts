import type { Column } from '../schema/column.ts';
import type { Table } from '../schema/table.ts';
import type { Collation } from './collation.ts';
import { OrderedIds } from './ordered-ids.ts';
import type { Row, Value } from './row.ts';

/** Finds rows by the values of some columns. A row with a null in any of them is left out. */
class Index {
  /** Most values belong to one row, and a Set for each would dwarf the rows themselves. */
  readonly #ids = new Map<Value, string | Set<string>>();

  constructor(
    readonly columns: readonly Column[],
    readonly collation: Collation,
  ) {}

  find(values: readonly (Value | undefined)[]): ReadonlySet<string> {
    const key = this.#key(values);
    const found = key === undefined ? undefined : this.#ids.get(key);
    return typeof found === 'string' ? new Set([found]) : (found ?? new Set());
  }

  replace(id: string, before: Row | undefined, after: Row | undefined): void {
    const [oldKey, newKey] = [before, after].map(
      (row) => row && this.#key(this.columns.map(({ slot }) => row[slot])),
    );
    if (oldKey === newKey) return;
    if (oldKey !== undefined) {
      const held = this.#ids.get(oldKey);
      if (held instanceof Set && held.size > 1) held.delete(id);
      else this.#ids.delete(oldKey);
    }
    if (newKey !== undefined) {
      const held = this.#ids.get(newKey);
      if (held instanceof Set) held.add(id);
      else this.#ids.set(newKey, held === undefined ? id : new Set([held, id]));
    }
  }

  #key(values: readonly (Value | undefined)[]): Value | undefined {
    const keys: Value[] = [];
    for (const [at, column] of this.columns.entries()) {
      const value = values[at];
      if (value === undefined) return undefined;
      keys.push(this.collation.key(column, value));
    }
    return keys.length === 1 ? keys[0] : JSON.stringify(keys);
  }
}

/** One table's rows. An index is built when first asked for, and kept current from then on. */
export class TableRows {
  readonly #rows = new Map<string, Row>();
  readonly #order = new OrderedIds();
  readonly #indexes = new Map<string, Index>();
  /** For each column, the rows in which it is not null. */
  readonly #filled = new Map<Column, OrderedIds>();

  constructor(
    readonly table: Table,
    readonly collation: Collation,
  ) {}

  get size(): number {
    return this.#rows.size;
  }

  get(id: string): Row | undefined {
    return this.#rows.get(id);
  }

  inCreationOrder(): Row[] {
    // The map's own order will not do: a delete that is rolled back moves its row to the end.
    const slot = this.table.ordinalSlot;
    return [...this.#rows.values()].sort((a, b) => Number(a[slot]) - Number(b[slot]));
  }

  idsAfter(id?: string): Iterable<string> {
    return this.#order.after(id);
  }

  /** As `idsAfter`, but only the rows that have a value in the column. */
  filledIdsAfter(column: Column, id?: string): Iterable<string> {
    let filled = this.#filled.get(column);
    if (!filled) {
      filled = new OrderedIds();
      for (const [each, row] of this.#rows) if (row[column.slot] !== undefined) filled.add(each);
      this.#filled.set(column, filled);
    }
    return filled.after(id);
  }

  /** The set is live: copy it before changing rows. */
  idsWith(columns: readonly Column[], values: readonly (Value | undefined)[]): ReadonlySet<string> {
    if (columns.length === 1 && columns[0] === this.table.primaryId) {
      const id = String(values[0]);
      return new Set(this.#rows.has(id) ? [id] : []);
    }
    const name = columns.map((column) => column.name).join();
    let index = this.#indexes.get(name);
    if (!index) {
      index = new Index(columns, this.collation);
      for (const [id, row] of this.#rows) index.replace(id, undefined, row);
      this.#indexes.set(name, index);
    }
    return index.find(values);
  }

  /** Stores the row, or with none deletes it. Writes go through `Database.put`, which can undo. */
  put(id: string, row: Row | undefined): void {
    const before = this.#rows.get(id);
    for (const index of this.#indexes.values()) index.replace(id, before, row);
    for (const [{ slot }, filled] of this.#filled) {
      const [had, has] = [before?.[slot] !== undefined, row?.[slot] !== undefined];
      if (has && !had) filled.add(id);
      if (had && !has) filled.delete(id);
    }
    if (row) {
      if (!before) this.#order.add(id);
      this.#rows.set(id, row);
    } else {
      this.#order.delete(id);
      this.#rows.delete(id);
    }
  }
}

import type { Table } from '../../dataverse/metadata/table.ts';
import { nameIn, type StoredRecord } from '../../dataverse/records/record.ts';
import { Refusal } from '../../refusal.ts';
import { count, listFaults, quote } from '../../wording.ts';

const MOST_LISTED = 10;

export function recordLabel(table: Table, { id, fields }: StoredRecord): string {
  const name = nameIn(table, fields);
  return name ? `${quote(name)} (${id})` : id;
}

/** The values that no cell would load back as. They are gathered, to be fixed in one go. */
export class Faults {
  readonly #listed: string[] = [];
  #total = 0;

  add(record: string, header: string, cause: string): void {
    if (++this.#total <= MOST_LISTED) this.#listed.push(`Record ${record}, ${header}: ${cause}`);
  }

  check({ entitySet }: Table): void {
    if (this.#total === 0) return;
    const others = this.#total - this.#listed.length;
    const lines =
      others > 0 ? [...this.#listed, `And ${count(others, 'more value')}.`] : this.#listed;
    throw new Refusal('MAPPING', listFaults(`The file of ${entitySet} would not load back`, lines));
  }
}

// Dataverse gives most lookups with their record's name. The others are read from those records.
import { groupBy } from '../../collections.ts';
import type { DataverseClient } from '../../dataverse/client.ts';
import { tableByLogicalName, type Catalog } from '../../dataverse/metadata/catalog.ts';
import { columnsNamed, type Column } from '../../dataverse/metadata/table.ts';
import { readByIds } from '../../dataverse/records/find-records.ts';
import { isReference, nameIn } from '../../dataverse/records/record.ts';
import type { Field, Reference, StoredRecord } from '../../dataverse/records/record.ts';
import { unlessRefused } from './ordered-read.ts';

const MOST_KEPT = 50_000;

export class LookupNames {
  readonly #client: DataverseClient;
  readonly #catalog: Catalog;
  /** By id. `undefined` for a record that has none, or may not be read. */
  readonly #names = new Map<string, string | undefined>();

  constructor(client: DataverseClient, catalog: Catalog) {
    this.#client = client;
    this.#catalog = catalog;
  }

  async fill(
    records: readonly StoredRecord[],
    columns: readonly Column[],
  ): Promise<readonly StoredRecord[]> {
    const lookups = columns.filter(({ type }) => type === 'lookup');
    const nameless = lookups.flatMap(({ name }) =>
      records.map(({ fields }) => fields[name]).filter(lacksName),
    );
    if (nameless.length === 0) return records;
    if (this.#names.size > MOST_KEPT) this.#names.clear();
    const unknown = nameless.filter(({ id }) => !this.#names.has(id));
    for (const [table, references] of groupBy(unknown, (it) => it.table)) {
      const ids = references.map(({ id }) => id);
      if (table) await this.#read(table, ids).catch(unlessRefused);
      for (const id of ids) if (!this.#names.has(id)) this.#names.set(id, undefined);
    }
    return records.map((record) => {
      const fields = { ...record.fields };
      for (const { name } of lookups) {
        const field = fields[name];
        if (lacksName(field)) fields[name] = { ...field, name: this.#names.get(field.id) };
      }
      return { ...record, fields };
    });
  }

  async #read(logicalName: string, ids: readonly string[]): Promise<void> {
    const table = await tableByLogicalName(this.#catalog, logicalName);
    if (!table?.primaryName) return;
    const columns = columnsNamed(table, [table.primaryName]);
    for (const [id, { fields }] of await readByIds({ client: this.#client, table, columns }, ids)) {
      this.#names.set(id, nameIn(table, fields));
    }
  }
}

function lacksName(field: Field | undefined): field is Reference {
  return isReference(field) && field.name === undefined;
}

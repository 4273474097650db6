import { groupBy } from '../../collections.ts';
import type { Write } from '../gateway.ts';
import type { Table } from '../metadata/table.ts';
import type { RecordQuery } from './find-records.ts';
import { looseToken, type Key } from './key.ts';
import { keyOf, type Fields, type StoredRecord } from './record.ts';

interface Foreseen extends StoredRecord {
  readonly action: Write['action'];
}

/**
 * Writes that have been planned and not made, laid over what Dataverse answers. With it, a dry run
 * finds the records that an earlier dry run would have created. It cannot judge a `syncFilter`.
 */
export class Foresight {
  /** By the table's logical name, and then by id. */
  readonly #tables = new Map<string, Map<string, Foreseen>>();
  readonly #indexes = new Map<string, Map<string | undefined, Foreseen[]>>();

  add(table: string, id: string, action: Write['action'], values: Fields): void {
    const records = this.#tables.get(table) ?? new Map<string, Foreseen>();
    const before = records.get(id);
    const isNew = before?.action === 'create' && action === 'update';
    records.set(id, {
      id,
      action: isNew ? 'create' : action,
      fields: { ...before?.fields, ...values },
    });
    this.#tables.set(table, records);
    this.#indexes.clear();
  }

  /** Stored records as they would be by now. */
  revise({ logicalName }: Table, stored: StoredRecord[]): StoredRecord[] {
    const records = this.#tables.get(logicalName);
    return stored.flatMap((record) => {
      const foreseen = records?.get(record.id);
      if (foreseen?.action === 'delete') return [];
      return foreseen ? { ...record, fields: { ...record.fields, ...foreseen.fields } } : record;
    });
  }

  created(table: Table): StoredRecord[] {
    return this.#standing(table).filter(({ action }) => action === 'create');
  }

  /** The records that would match these keys, given the revised ones that Dataverse matched. */
  matching(query: RecordQuery, keys: readonly Key[], answer: StoredRecord[]): StoredRecord[] {
    const { table, keyColumns, within } = query;
    const records = this.#tables.get(table.logicalName);
    if (!records) return answer;
    const tokenOf = ({ id, fields }: StoredRecord): string | undefined => {
      const key = keyOf(keyColumns, { ...fields, [table.primaryId]: id });
      return key && looseToken(key);
    };
    const name = [table.logicalName, ...keyColumns.map((column) => column.name)].join();
    const index = this.#indexes.get(name) ?? groupBy(this.#standing(table), tokenOf);
    this.#indexes.set(name, index);

    const tokens = new Set<string | undefined>(keys.map(looseToken));
    const kept = answer.filter((record) => !records.has(record.id) || tokens.has(tokenOf(record)));
    const keptIds = new Set(kept.map(({ id }) => id));
    const gained = within ? [] : [...tokens].flatMap((token) => index.get(token) ?? []);
    return [...kept, ...gained.filter(({ id }) => !keptIds.has(id))];
  }

  #standing({ logicalName, primaryId }: Table): Foreseen[] {
    return [...(this.#tables.get(logicalName)?.values() ?? [])]
      .filter(({ action }) => action !== 'delete')
      .map((record) => ({ ...record, fields: { ...record.fields, [primaryId]: record.id } }));
  }
}

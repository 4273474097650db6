import { groupBy } from '../collections.ts';
import type { DataverseClient } from '../dataverse/client.ts';
import { mayLandLate } from '../dataverse/dataverse-error.ts';
import type { RequestRecord } from '../dataverse/gateway.ts';
import type { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import type { Table } from '../dataverse/metadata/table.ts';
import { isReference, type Field, type Fields } from '../dataverse/records/record.ts';
import { findLanded } from '../apply/verify.ts';
import { changeKey, type Change } from '../changes/change.ts';
import { readEntries, type Entry } from '../journal/entry.ts';
import type { JournalStore } from '../journal/store.ts';

/** All that a run did to one record, however many writes that took. */
export interface Effect {
  readonly table: string;
  readonly id: string;
  readonly action: Change['action'];
  /** The last value that the run gave each column. */
  readonly wrote: Record<string, Field>;
  /** What each of those columns held before the run's first write to it. */
  readonly old: Record<string, Field>;
  /** Values of writes that may or may not have landed. A column may hold this or `wrote`. */
  perhaps?: Fields;
  /** The ETag of a new record as the run left it. */
  version?: string;
  /** It took several writes, and a later one hides from the ETag any edit that came between. */
  isRewritten?: boolean;
}

/** What a run left in Dataverse, as its journal tells it. */
export class Effects {
  readonly byId = new Map<string, Effect>();
  /** By logical name: the tables that were written to, and those that old lookups point at. */
  readonly tables = new Map<string, Table>();
  /** By logical name: what a new record holds in the columns that it is not given. */
  readonly untouched = new Map<string, Fields>();
  /** When the run last sent a request that may be still on its way. */
  lastUnansweredAt = 0;
  readonly #inDoubt = new Map<number | string, Change>();
  #lastRequestAt = 0;
  #isUndoing = false;

  static async read(
    store: JournalStore,
    name: string,
    dataverse: { client: DataverseClient; catalog: LiveCatalog },
  ): Promise<Effects> {
    const effects = new Effects();
    for await (const entry of readEntries(store, name)) effects.#add(entry);
    await effects.#readTables(dataverse.catalog);
    await effects.#settleDoubts(dataverse.client);
    return effects;
  }

  /** A link that undo clears, so that records that point at each other can be deleted. */
  unlinking({ id, values }: Change): void {
    const effect = this.byId.get(id);
    if (effect) effect.perhaps = { ...effect.perhaps, ...values };
  }

  #add(entry: Entry): void {
    if (entry.type === 'undo') this.#isUndoing = true;
    else if (entry.type === 'versions') {
      if (entry.untouched) this.untouched.set(entry.table, entry.untouched);
      entry.ids.forEach((id, at) => {
        const effect = this.byId.get(id);
        if (effect) effect.version = entry.etags[at];
      });
    } else if (this.#isUndoing) {
      if (entry.type !== 'intent') return;
      for (const change of entry.changes) if (change.purpose === 'unlink') this.unlinking(change);
    } else if (entry.type === 'run') this.#lastRequestAt = Date.parse(entry.startedAt);
    else if (entry.type === 'request') this.#request(entry.request);
    else if (entry.type === 'intent') {
      for (const change of entry.changes) this.#inDoubt.set(changeKey(change), change);
    } else if (entry.type === 'fates') {
      for (const key of entry.written) this.#settle(key, 'whole');
      for (const [key, fate] of entry.others) {
        if (fate.kind === 'refused' && fate.incomplete) this.#settle(key, 'first write');
        else if (fate.kind !== 'unknown') this.#inDoubt.delete(key);
      }
    }
  }

  #request({ method, status, finishedAt }: RequestRecord): void {
    this.#lastRequestAt = Date.parse(finishedAt);
    if (method !== 'GET' && mayLandLate(status)) this.lastUnansweredAt = this.#lastRequestAt;
  }

  #settle(key: number | string, written: 'whole' | 'first write'): void {
    const change = this.#inDoubt.get(key);
    if (!change) return;
    this.#inDoubt.delete(key);
    const { table, id, action, values, old, afterwards, awaitsRows } = change;
    const effect = this.byId.get(id) ?? { table, id, action, wrote: {}, old: {} };
    effect.isRewritten = this.byId.has(id) || afterwards !== undefined;
    const isWhole = written === 'whole' && !awaitsRows;
    Object.assign(effect.wrote, values, isWhole ? afterwards : {});
    if (!isWhole) effect.perhaps = afterwards;
    Object.assign(effect.old, { ...old, ...effect.old });
    effect.version = undefined;
    this.byId.set(id, effect);
  }

  async #readTables(catalog: LiveCatalog): Promise<void> {
    const names = new Set<string | undefined>();
    for (const { table, old = {} } of [...this.byId.values(), ...this.#inDoubt.values()]) {
      names.add(table);
      for (const field of Object.values(old)) if (isReference(field)) names.add(field.table);
    }
    for (const { logicalName, entitySet } of names.size > 0 ? await catalog.tableNames() : []) {
      const table = names.has(logicalName) && (await catalog.table(entitySet));
      if (table) this.tables.set(logicalName, table);
    }
  }

  /** The answers are not journalled, since a request may yet land and a later undo must see it. */
  async #settleDoubts(client: DataverseClient): Promise<void> {
    if (this.#inDoubt.size > 0) this.lastUnansweredAt = this.#lastRequestAt;
    for (const [name, changes] of groupBy(this.#inDoubt.values(), ({ table }) => table)) {
      const table = this.tables.get(name);
      const landed = table ? await findLanded(client, table, changes) : [];
      for (const change of landed) this.#settle(changeKey(change), 'first write');
    }
  }
}

import { dealIntoRounds } from '../../collections.ts';
import type { DataverseClient } from '../../dataverse/client.ts';
import type { Column, Table } from '../../dataverse/metadata/table.ts';
import { askByValue, findRecords, type RecordQuery } from '../../dataverse/records/find-records.ts';
import { looseToken, sureToken, type Key } from '../../dataverse/records/key.ts';
import type { Value } from '../../values/value.ts';
import type { Change, Fate } from '../../changes/change.ts';
import type { Problem } from '../../changes/problem.ts';

/** One value that lookup cells hold, and the records that it stands for. */
export interface LookupEntry {
  readonly value: NonNullable<Value>;
  /** The id that its record gets if `createIfMissing` has to make one. */
  readonly plannedId: string;
  ids: readonly string[];
  /** Why its record could not be created. */
  refusal?: Problem;
}

/** Writes changes and gives their fates, in order. */
export type WriteAll = (changes: readonly Change[]) => Promise<Fate[]>;

/**
 * The records of one table by the value of one column. Lookups that match on the same column share
 * an index, so that a missing record is created once for all of them.
 */
export class LookupIndex {
  readonly #query: RecordQuery;
  readonly #column: Column;
  readonly #idAt: (position: number) => string;
  readonly #entries = new Map<string, LookupEntry>();
  /** Ids of the records that this run created, by the loose token of their value. */
  readonly #created = new Map<string, string>();

  constructor(
    client: DataverseClient,
    { table, keyColumn }: { table: Table; keyColumn: Column },
    idAt: (position: number) => string,
  ) {
    this.#query = { client, table, keyColumns: [keyColumn], columns: [] };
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
    const found = await findRecords(this.#query, entries.map(keyOfEntry));
    for (const entry of entries) entry.ids = found.get(keyOfEntry(entry)).map(({ id }) => id);
  }

  /**
   * Creates a record for each entry. The server may hold `café` and `cafe` equal, so one is written
   * and it is asked about the next. A dry run has nothing to ask about, and takes them as equal,
   * which they are under most collations.
   */
  async create(entries: Iterable<LookupEntry>, write: WriteAll, dryRun: boolean): Promise<void> {
    const looseOf = (entry: LookupEntry): string => looseToken(keyOfEntry(entry));
    for (const round of await dealIntoRounds(entries, looseOf)) {
      const twins = round.filter((entry) => this.#created.has(looseOf(entry)));
      if (!dryRun) await this.#askAgain(twins);
      else for (const twin of twins) twin.ids = [this.#created.get(looseOf(twin)) ?? ''];

      const missing = round.filter(({ ids }) => ids.length === 0);
      const fates = await write(missing.map((entry) => this.#creation(entry)));
      missing.forEach((entry, position) => {
        const fate = fates[position];
        if (fate?.kind === 'written') {
          entry.ids = [entry.plannedId];
          this.#created.set(looseOf(entry), entry.plannedId);
        } else if (fate && 'problem' in fate) entry.refusal = fate.problem;
      });
      await this.#askAgain(missing.filter((_, position) => fates[position]?.kind === 'overtaken'));
    }
  }

  #creation({ plannedId, value }: LookupEntry): Change {
    return {
      purpose: 'lookup',
      action: 'create',
      table: this.#query.table.logicalName,
      id: plannedId,
      values: { [this.#column.name]: value },
    };
  }

  async #askAgain(entries: readonly LookupEntry[]): Promise<void> {
    const found = await askByValue(this.#query, entries.map(keyOfEntry));
    for (const entry of entries) {
      entry.ids = found.get(keyOfEntry(entry)).map(({ id }) => id);
    }
  }
}

function keyOfEntry({ value }: LookupEntry): Key {
  return [value];
}

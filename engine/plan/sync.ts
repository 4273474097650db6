import type { Column } from '../dataverse/metadata/table.ts';
import { encodeFilter } from '../dataverse/records/filter.ts';
import { queryRecords, readByIds, type RecordQuery } from '../dataverse/records/find-records.ts';
import { holds, keyOf, type StoredRecord } from '../dataverse/records/record.ts';
import type { BoundMapping } from '../mapping/bind-mapping.ts';
import type { Mapping } from '../mapping/mapping.ts';
import { deactivates, inactiveState } from '../mapping/table-checks.ts';
import { Refusal } from '../refusal.ts';
import { count, listSome, quote } from '../wording.ts';
import type { Change } from '../changes/change.ts';
import type { SourceKeys } from './convert.ts';
import type { Allowances } from '../jobs/job.ts';
import { idsIn, type MatchOptions } from './matching/matches.ts';
import { describeProblem } from '../changes/problem.ts';
import { ACTIVE, stateColumns, stateFields } from '../dataverse/records/record-state.ts';

const DEFAULT_LIMIT = { records: 10, share: 1 / 5 };

export function guardEmptySource(total: number): void {
  if (total === 0) {
    throw new Refusal(
      'SYNC_GUARD',
      'The source has no rows, so sync would remove every record. Check that the file is complete.',
    );
  }
}

/** Refuses a source that cannot say which records are to stay. */
export function guardSyncSource(total: number, { unreadable }: SourceKeys): void {
  guardEmptySource(total);
  if (unreadable) {
    throw new Refusal(
      'SYNC_GUARD',
      `Sync cannot read the key in row ${unreadable.rowNumber}, and might remove the record that it stands for. ${describeProblem(unreadable.problem)}`,
    );
  }
}

/** The records that sync may remove, and which of them the source leaves out. */
export class SyncScope {
  readonly #bound: BoundMapping;
  readonly #query: RecordQuery;
  /** Records in scope, with only their key, name and state. */
  readonly #records: StoredRecord[] = [];

  constructor(bound: BoundMapping, query: RecordQuery) {
    this.#bound = bound;
    this.#query = query;
  }

  /**
   * Reads the scope, or leaves that to the scan that matches keys. Either way the scope is not read
   * after the keys, where a record created in between would look left out.
   */
  async prepare(): Promise<Omit<MatchOptions, 'dryRun'>> {
    const { key, mapping } = this.#bound;
    const columns = this.#shown();
    const kept = [...key, ...columns];
    const visit = (record: StoredRecord): void => void this.#records.push(narrowed(record, kept));
    // The server may hold a key equal to a record that we did not.
    const confirmMisses: MatchOptions['confirmMisses'] = async (found) =>
      this.#leftOut(await idsIn(found)).length > 0;
    if (!mapping.syncFilter) return { visit, alsoRead: columns, confirmMisses };
    const filter = encodeFilter(mapping.syncFilter);
    for await (const page of queryRecords({ ...this.#query, columns }, filter)) page.forEach(visit);
    return { confirmMisses };
  }

  /** The removals, unless their number suggests that the source is short or the key is wrong. */
  removals(
    matched: ReadonlySet<string>,
    { allowRemovals = 0, reviewedRemovals }: Allowances,
    warn: (warning: string) => void,
  ): Change[] {
    const all = this.#withSureKeys(this.#leftOut(matched), warn);
    const reviewed = reviewedRemovals && new Set(reviewedRemovals);
    const leftOut = all.filter(({ id }) => reviewed?.has(id) ?? true);
    if (leftOut.length < all.length) {
      warn(`Sync kept ${count(all.length - leftOut.length, 'record')} that Review had not shown.`);
    }
    if (leftOut.length > allowRemovals) this.#guard(leftOut, matched);
    return leftOut.map((record) => this.#removal(record));
  }

  /**
   * Those of the removals that still hold, each for its record as it is now. Rows can take hours to
   * load, and a record may have left the scope or got another key meanwhile.
   */
  async recheck(removals: readonly Change[]): Promise<Change[]> {
    const { key, mapping } = this.#bound;
    // The journal is all that will be left of a deleted record.
    const columns = [...key, ...(deactivates(this.#bound) ? this.#shown() : this.#query.columns)];
    const within = mapping.syncFilter && encodeFilter(mapping.syncFilter);
    const records = await readByIds(
      { ...this.#query, columns, within, withEtags: true },
      removals.map(({ id }) => id),
    );
    return removals.flatMap(({ id, old = {} }) => {
      const record = records.get(id);
      if (!record || (deactivates(this.#bound) && !isActive(record))) return [];
      const hasItsKey = key.every((column) => holds(record, column, old[column.name] ?? null));
      return hasItsKey ? this.#removal(narrowed(record, columns)) : [];
    });
  }

  #removal({ id, fields: old, etag }: StoredRecord): Change {
    const { table } = this.#bound;
    const removal = { purpose: 'removal', table: table.logicalName, id, old, etag } as const;
    if (!deactivates(this.#bound)) return { ...removal, action: 'delete', values: {} };
    return {
      ...removal,
      action: 'update',
      values: stateFields(table, inactiveState(table)?.value ?? 1),
    };
  }

  /** People know a record by its name, so a preview of deactivations shows that too. */
  #shown(): Column[] {
    const { table } = this.#bound;
    const name = this.#query.columns.filter((column) => column.name === table.primaryName);
    return deactivates(this.#bound) ? [...name, ...stateColumns(table)] : [];
  }

  /** A key that may have been garbled on its way here could be one that the source has. */
  #withSureKeys(records: StoredRecord[], warn: (warning: string) => void): StoredRecord[] {
    const { key, flaws } = this.#bound;
    if (!flaws?.garblesText) return records;
    const keyText = ({ fields }: StoredRecord): string => keyOf(key, fields)?.join(', ') ?? '';
    const isGarbled = (text: string): boolean => text.includes('\ufffd');
    const kept = records.map(keyText).filter(isGarbled).map(quote);
    if (kept.length > 0) {
      warn(
        `Sync kept ${count(kept.length, 'record')} whose key has a character that may have been garbled on its way here (${listSome(kept, 3)}). To remove such records, use "dvload run".`,
      );
    }
    return records.filter((record) => !isGarbled(keyText(record)));
  }

  /** When deactivating, a record that is inactive already has nothing to lose. */
  #atRisk(): StoredRecord[] {
    return this.#records.filter(isActive);
  }

  #leftOut(matched: ReadonlySet<string>): StoredRecord[] {
    const { key } = this.#bound;
    return this.#atRisk().filter(({ id, fields }) => !matched.has(id) && keyOf(key, fields));
  }

  #guard(leftOut: readonly StoredRecord[], matched: ReadonlySet<string>): void {
    const { mapping, key } = this.#bound;
    const inScope = this.#atRisk().length;
    const limit = removalLimit(mapping.maxRemovals, inScope);
    const matchesNone = !this.#records.some(({ id }) => matched.has(id));
    if (!matchesNone && leftOut.length <= limit) return;

    const examples = leftOut.map(({ fields }) => quote(keyOf(key, fields)?.join(', ') ?? ''));
    const verb = deactivates(this.#bound) ? 'deactivate' : 'delete';
    const cause = matchesNone
      ? 'and the source matches none of them. Check that this is the right file and key.'
      : `and maxRemovals allows ${limit}. Check that the file is complete.`;
    const removals = leftOut.length;
    const reason = `Sync would ${verb} ${removals} of the ${count(inScope, 'record')} in scope (${listSome(examples, 3)}), ${cause}`;
    const advice = `If they are meant to go, run again with --allow-removals ${removals}.`;
    throw new Refusal('SYNC_GUARD', `${reason} ${advice}`, { reason, removals });
  }
}

function narrowed(record: StoredRecord, columns: readonly Column[]): StoredRecord {
  const kept = columns.map(({ name }) => [name, record.fields[name] ?? null] as const);
  return { ...record, fields: Object.fromEntries(kept) };
}

function isActive({ fields }: StoredRecord): boolean {
  return (fields.statecode ?? ACTIVE) === ACTIVE;
}

function removalLimit(setting: Mapping['maxRemovals'], inScope: number): number {
  if (typeof setting === 'number') return setting;
  if (setting !== undefined) return Math.floor((Number.parseFloat(setting) * inScope) / 100);
  return Math.max(DEFAULT_LIMIT.records, Math.floor(inScope * DEFAULT_LIMIT.share));
}

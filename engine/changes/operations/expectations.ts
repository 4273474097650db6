// What the operations on an existing record expect of it alike.
import { groupBy } from '../../collections.ts';
import {
  columnsNamed,
  findColumn,
  type Column,
  type Table,
} from '../../dataverse/metadata/table.ts';
import { encodeFilter } from '../../dataverse/records/filter.ts';
import { readByIds, wholeRecord } from '../../dataverse/records/find-records.ts';
import { holds, type Fields, type StoredRecord } from '../../dataverse/records/record.ts';
import { PARTITION } from '../../dataverse/request-parts.ts';
import { cellText } from '../../values/cell-text.ts';
import type { Change } from '../change.ts';
import { DRIFT, driftInWords, type Drift } from '../drift.ts';
import { showField } from '../layout.ts';
import type { CheckContext, Drifted } from './operation.ts';

export interface CurrentRecord extends StoredRecord {
  readonly hasLeftScope?: boolean;
}

/** The changes' records with their ETags, their keys and these columns. */
export async function readCurrent(
  changes: readonly Change[],
  { client, table }: CheckContext,
  names: Iterable<string> | 'whole',
): Promise<Map<string, CurrentRecord>> {
  const wanted = new Set(names === 'whole' ? [] : names);
  for (const { key } of changes) for (const name in key) wanted.add(name);
  if (table.elastic) wanted.add(PARTITION);
  const query = {
    client,
    table,
    withEtags: true,
    ...(names === 'whole' ? wholeRecord(table) : { columns: columnsNamed(table, wanted) }),
  };
  const current = new Map<string, CurrentRecord>();
  for (const [filter, group] of groupBy(changes, ({ within }) => within)) {
    const ids = group.map(({ id }) => id);
    const inScope = await readByIds({ ...query, within: filter && encodeFilter(filter) }, ids);
    for (const [id, record] of inScope) current.set(id, record);
    const others = filter ? ids.filter((id) => !inScope.has(id)) : [];
    for (const [id, record] of await readByIds(query, others)) {
      current.set(id, { ...record, hasLeftScope: true });
    }
  }
  return current;
}

export function drifted(id: string, cause: string, cells: Drift['cells'] = []): Drifted {
  const drift = { id, cells };
  const detail = driftInWords(drift) || undefined;
  return { kind: 'drifted', problem: { code: DRIFT, cause, detail, drift } };
}

export function recordGone({ id }: Change): Drifted {
  return drifted(id, 'The record has been deleted since this change was planned.');
}

export function recordChanged(
  { id, old, key, values }: Change,
  record: StoredRecord,
  columns: readonly Column[],
): Drifted {
  const cause = 'The record has changed since this change was planned, and is left as it is.';
  return drifted(id, cause, driftCells(columns, { ...key, ...old }, record.fields, values));
}

export function driftCells(
  columns: readonly Column[],
  expected: Fields,
  found: Fields,
  planned: Fields,
): Drift['cells'] {
  return columns.map((column) => {
    const shown = (fields: Fields): string => cellText(showField(column, fields[column.name]));
    return {
      column: column.name,
      displayName: column.displayName,
      expected: shown(expected),
      found: shown(found),
      planned: column.name in planned ? shown(planned) : undefined,
    };
  });
}

/** Whether it is still the record that was meant: it has its key, and is in sync's scope. */
export function identityDrift(
  change: Change,
  record: CurrentRecord,
  table: Table,
): Drifted | undefined {
  const { id, key = {}, values } = change;
  const rekeyed = Object.keys(key).filter((name) => {
    const column = findColumn(table, name);
    return column && !(name in values) && !holds(record, column, key[name] ?? null);
  });
  if (rekeyed.length > 0) return recordChanged(change, record, columnsNamed(table, rekeyed));
  if (!record.hasLeftScope) return undefined;
  return drifted(id, 'The record no longer matches the syncFilter, and is left as it is.');
}

import type { DataverseClient } from '../dataverse/client.ts';
import { columnsNamed, type Table } from '../dataverse/metadata/table.ts';
import { readByIds } from '../dataverse/records/find-records.ts';
import { holds, isReference, type StoredRecord } from '../dataverse/records/record.ts';
import type { Change } from '../changes/change.ts';

const CREATOR = 'createdby';

/** Asks Dataverse which of one table's changes have been made. */
export async function findLanded(
  client: DataverseClient,
  table: Table,
  changes: readonly Change[],
): Promise<Set<Change>> {
  const names = new Set(changes.flatMap(evidenceOf));
  const columns = columnsNamed(table, names);
  const records = await readByIds(
    { client, table, columns },
    changes.map(({ id }) => id),
  );
  const agrees = ({ values }: Change, record: StoredRecord, asked: readonly string[]): boolean =>
    columns.every(
      (column) =>
        !asked.includes(column.name) ||
        holds(record, column, values[column.name] ?? null, client.gateway.flaws),
    );
  let userId: Promise<string> | undefined;

  async function hasLanded(change: Change, record: StoredRecord | undefined): Promise<boolean> {
    const { action, purpose, provedBy, values } = change;
    if (!record) return action === 'delete' || purpose === 'removal';
    if (action === 'delete') return false;
    if (action === 'update') return agrees(change, record, Object.keys(values));
    // An id that dvload chose can only have got there through this run.
    if (!provedBy || agrees(change, record, Object.keys(values))) return true;
    // Values that differ were changed by a plug-in or since, or the record is someone else's.
    const creator = record.fields[CREATOR];
    if (!agrees(change, record, provedBy)) return false;
    return !isReference(creator) || creator.id === (await (userId ??= client.userId()));
  }

  const landed = new Set<Change>();
  for (const change of changes) {
    if (await hasLanded(change, records.get(change.id))) landed.add(change);
  }
  return landed;
}

function evidenceOf({ action, provedBy, values }: Change): string[] {
  if (action === 'update') return Object.keys(values);
  return provedBy ? [...Object.keys(values), ...provedBy, CREATOR] : [];
}

import type { DataverseClient } from '../../engine/dataverse/client.ts';
import type { ListedRecord } from '../../engine/dataverse/metadata/directory.ts';
import { findColumn, type Table } from '../../engine/dataverse/metadata/table.ts';
import { askByValue } from '../../engine/dataverse/records/find-records.ts';
import { plainValue } from '../../engine/dataverse/records/record.ts';
import type { OriginalCell } from '../../engine/export/original.ts';
import { cleanKey } from '../../engine/values/invisible.ts';

/** It would be read as an id, or as a name with one. */
const HAS_ID = /[\da-f]{8}-?([\da-f]{4}-?){3}[\da-f]{12}/i;

/**
 * What a lookup's cell has to hold to mean exactly this record.
 *
 * @param tables Those in which the lookup's names are looked for.
 * @param original A cell that still has this text means the record that it was exported with.
 */
export async function lookupText(
  client: DataverseClient,
  tables: readonly Table[],
  { id, name }: ListedRecord,
  original?: OriginalCell,
): Promise<string> {
  const withId = `${name} [${id}]`;
  if (original?.text === name) return plainValue(original.field) === id ? name : withId;
  if (name === '' || name !== cleanKey(name).trim() || HAS_ID.test(name)) return withId;
  const found = await Promise.all(
    tables.map(async (table) => {
      const column = findColumn(table, table.primaryName ?? '');
      const query = column && { client, table, keyColumns: [column], columns: [] };
      return query ? (await askByValue(query, [[name]])).get([name]) : [];
    }),
  );
  const [first, ...others] = found.flat();
  return first?.id === id && others.length === 0 ? name : withId;
}

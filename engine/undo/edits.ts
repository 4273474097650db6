// What counts as an edit of a record that a run has created.
import type { Column, Table } from '../dataverse/metadata/table.ts';
import { isReference, type StoredRecord } from '../dataverse/records/record.ts';

export const AUTHORS = ['createdby', 'modifiedby'];

/** The columns that an edit can change. Dataverse fills the ids among them anew for each record. */
export function editableColumns(table: Table): Column[] {
  return table.columns.filter(
    ({ updatable, type, hasDefault }) =>
      updatable &&
      type !== 'unsupported' &&
      type !== 'uniqueidentifier' &&
      !(type === 'string' && hasDefault),
  );
}

/** Whoever changed a record last, if that is not the user who created it. */
export function otherEditor({
  fields: { createdby, modifiedby },
}: StoredRecord): string | undefined {
  if (!isReference(createdby) || !isReference(modifiedby)) return undefined;
  return createdby.id === modifiedby.id ? undefined : (modifiedby.name ?? 'another user');
}

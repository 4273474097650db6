import { isReference, type StoredRecord } from './record.ts';

export const AUTHORS = ['createdby', 'modifiedby'];

/** Whoever changed a record last, if that is not the user who created it. */
export function otherEditor({
  fields: { createdby, modifiedby },
}: StoredRecord): string | undefined {
  if (!isReference(createdby) || !isReference(modifiedby)) return undefined;
  return createdby.id === modifiedby.id ? undefined : (modifiedby.name ?? 'another user');
}

import { groupBy } from '../../collections.ts';
import type { Table } from '../../dataverse/metadata/table.ts';
import type { Action, Change } from '../change.ts';
import { createOperation } from './create.ts';
import { deleteOperation } from './delete.ts';
import type { CheckContext, Finding, Operation } from './operation.ts';
import { updateOperation } from './update.ts';

export const OPERATIONS: Readonly<Record<Action, Operation>> = {
  create: createOperation,
  update: updateOperation,
  delete: deleteOperation,
};

/** Asks Dataverse what became of changes that may have been sent. One whose table is gone is left out. */
export async function checkInDoubt(
  changes: readonly Change[],
  tables: ReadonlyMap<string, Table>,
  { client, catalog }: Pick<CheckContext, 'client' | 'catalog'>,
): Promise<Map<Change, Finding>> {
  const findings = new Map<Change, Finding>();
  for (const alike of groupBy(changes, ({ action, table }) => `${action} ${table}`).values()) {
    const [{ action, table: name }] = alike as [Change];
    const table = tables.get(name);
    if (!table) continue;
    const found = await OPERATIONS[action].check(
      alike.map((change) => ({ change, maybeWritten: true, wasRejected: false })),
      { client, catalog, table, isReviewed: false },
    );
    alike.forEach((change, at) => findings.set(change, found[at] as Finding));
  }
  return findings;
}

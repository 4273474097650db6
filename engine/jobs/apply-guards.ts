// What may have changed around a load between its review and its apply.
import type { LoadHeader } from '../changes/change-set.ts';
import type { DataverseClient } from '../dataverse/client.ts';
import {
  isSameAddress,
  isSameEnvironment,
  type EnvironmentId,
} from '../dataverse/environment-id.ts';
import type { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import { findColumn, type Table } from '../dataverse/metadata/table.ts';
import { Refusal } from '../refusal.ts';

export function guardEnvironment({ facts, organizationId }: LoadHeader, here: EnvironmentId): void {
  const { environmentUrl } = facts;
  if (isSameEnvironment({ environmentUrl, organizationId }, here)) return;
  const why = isSameAddress(environmentUrl, here.environmentUrl)
    ? 'which is now the address of another organization.'
    : `and cannot be applied to ${here.environmentUrl}.`;
  throw new Refusal(
    'CHANGE_SET',
    `This change set was planned in ${environmentUrl}, ${why} Its ids and old values hold only there. Review the load again in the environment that it is for.`,
  );
}

/** Names come from the environment, and not from the change set, which anyone may have written. */
export async function liveTables(
  { layout, counts, facts }: LoadHeader,
  catalog: LiveCatalog,
  { gateway }: DataverseClient,
): Promise<Map<string, Table>> {
  const tables = new Map<string, Table>();
  for (const { entitySet, columns } of layout.tables) {
    const table = await catalog.table(entitySet);
    const lost = columns.find(({ name, type }) => table && findColumn(table, name)?.type !== type);
    if (!table || lost) {
      const what = lost ? `The column ${lost.name} of ${entitySet}` : `The table ${entitySet}`;
      throw new Refusal(
        'CHANGE_SET',
        `${what} has been removed or replaced since ${facts.source.name} was reviewed. Review it again.`,
      );
    }
    tables.set(table.logicalName, table);
  }
  const [loaded] = tables.values();
  for (const action of ['update', 'delete'] as const) {
    const obstacle = loaded && counts[action] && (await gateway.obstacle?.(action, loaded));
    if (obstacle) throw new Refusal('CHANGE_SET', obstacle);
  }
  return tables;
}

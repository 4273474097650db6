import { tableByLogicalName, type Catalog } from '../dataverse/metadata/catalog.ts';
import { isWritable, type Column } from '../dataverse/metadata/table.ts';
import type { ColumnMapping } from '../mapping/mapping.ts';
import { naturalKind } from '../values/kind.ts';

/** Every name is looked for in every table, and a Regarding lookup can point at hundreds. */
export const MOST_LOOKUP_TABLES = 4;

/** How an exported column is loaded back, or why it is not. The reason follows its header. */
export async function loadBackColumn(
  column: Column,
  catalog: Catalog,
): Promise<ColumnMapping | string> {
  const kind = naturalKind(column);
  if (!kind || !isWritable(column)) return 'is read-only';
  const mapped = { target: column.name, kind, treatEmptyAsNull: true };
  if (column.type !== 'lookup') return mapped;
  if (column.targets.length > MOST_LOOKUP_TABLES) return 'can name a record of too many tables';
  const [first, ...others] = await namedTables(column, catalog);
  if (!first) return 'points at records that have no name to find them by';
  const alsoBindTo = others.length > 0 ? others : undefined;
  return { ...mapped, ...first, lookupResolution: 'text', alsoBindTo };
}

async function namedTables(
  { targets }: Column & { type: 'lookup' },
  catalog: Catalog,
): Promise<{ bindEntitySet: string; keyAttribute: string }[]> {
  const tables = await Promise.all(targets.map(({ table }) => tableByLogicalName(catalog, table)));
  return tables.flatMap((table) => {
    const name = table?.columns.find((it) => it.name === table.primaryName);
    return table && name && !name.secured
      ? { bindEntitySet: table.entitySet, keyAttribute: name.name }
      : [];
  });
}

import type { DataverseClient } from '../dataverse/client.ts';
import type { Catalog } from '../dataverse/metadata/catalog.ts';
import type { Table } from '../dataverse/metadata/table.ts';
import { newMapping } from '../mapping/edit-mapping.ts';
import type { ColumnMapping, Mapping } from '../mapping/mapping.ts';
import { placeToName } from '../source/place.ts';
import type { Inspection } from './inspect.ts';

export interface SuggestInput {
  readonly inspection: Inspection;
  readonly table: Table;
  readonly environmentUrl: string;
  readonly catalog: Catalog;
  /** Absent with no connection, when a lookup's values cannot be tried. */
  readonly client?: DataverseClient;
}

export interface Suggestion {
  /** It has no columns, and so is not valid yet, when no header names one. */
  readonly mapping: Mapping;
  /** What the user should look at before running it. */
  readonly notes: readonly string[];
}

export function suggestedMapping(
  { inspection, table, environmentUrl }: SuggestInput,
  upsertKey: string[] | undefined,
  columns: ColumnMapping[],
): Mapping {
  const place = { environmentUrl, targetEntitySet: table.entitySet };
  return newMapping(place, placeToName(inspection, inspection.layout), upsertKey, columns);
}

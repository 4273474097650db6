import type { DataverseClient } from '../../dataverse/client.ts';
import {
  isSameAddress,
  isSameEnvironment,
  type EnvironmentId,
} from '../../dataverse/environment-id.ts';
import { takesEtags } from '../../dataverse/gateway.ts';
import { findColumn, isInstant, isWritable } from '../../dataverse/metadata/table.ts';
import type { BoundMapping } from '../../mapping/bind-mapping.ts';
import type { Mapping } from '../../mapping/mapping.ts';
import { Refusal } from '../../refusal.ts';
import type { Source } from '../../source/source.ts';
import { namesOfHeaders } from '../../source/workbook/dynamics-export.ts';
import { listSome, quote } from '../../wording.ts';
import type { MappedSource } from '../open-source.ts';
import type { ExportedRows } from './exported-rows.ts';
import { checkZone } from './zone-check.ts';

const NO_ETAG =
  "A write cannot carry the record's version (its ETag) here. Records are compared just before each write, but a change that someone makes to the same cells in that moment is overwritten.";

/** Refuses an export whose times would be misread, and gives the warnings of any other. */
export async function checkExport(
  { mapping, table, flaws, columns }: BoundMapping,
  rows: ExportedRows,
  client: DataverseClient,
): Promise<string[]> {
  const warnings = [...rows.warnings, ...(takesEtags(table, flaws) ? [] : [NO_ETAG])];
  if (rows.layout.tag) return warnings;
  const zone = mapping.timeZone ?? 'UTC';
  const { isConfirmed, better } = await checkZone(zone, rows, { client, table });
  if (better) {
    throw new Refusal(
      'MAPPING',
      `The export's times are not in ${zone}: ${quote(mapping.exportModifiedOn ?? '')} agrees with Dataverse in ${better}. Set "timeZone" to that, or to the zone of whoever exported the file.`,
    );
  }
  const hasTimes = columns.some(({ column }) => isInstant(column));
  const unchecked = `Times are read in ${zone}, which no row's Modified On confirms. If the file's are in another zone, set "timeZone".`;
  return hasTimes && !isConfirmed ? [unchecked, ...warnings] : warnings;
}

/** Its ids and its exported values say nothing of the records in another environment. */
export function guardEnvironment(mapping: Mapping, source: Source, here: EnvironmentId): void {
  const { environmentUrl, organizationId, isTemplate } = source.ownExport ?? {};
  if (!mapping.exportedColumns || !environmentUrl || isTemplate) return;
  if (isSameEnvironment({ environmentUrl, organizationId }, here)) return;
  const isReplaced = isSameAddress(environmentUrl, here.environmentUrl);
  const reason = `${source.name} was exported from ${isReplaced ? 'another environment that had this address' : environmentUrl}, and loads back only there.`;
  const advice = 'To copy records to another environment, export them by a mapping.';
  throw new Refusal('SOURCE', `${reason} ${advice}`);
}

/** For a mapping that was made for some other file than the export that it is given. */
export function unfitWarnings({ mapping, table }: BoundMapping, source: MappedSource): string[] {
  const { exportNote, ownExport, headers, positions } = source;
  if (ownExport && !mapping.exportedColumns) {
    return [
      `${source.name} is an export of dvload's, and this mapping loads it like any other file: it does not look for records that have changed since. The mapping that came with the file does.`,
    ];
  }
  if (exportNote?.table !== table.logicalName) return [];
  if (mapping.exportModifiedOn === undefined) {
    return [
      `${source.name} is a Dynamics 365 export, and this mapping loads it like any other file: it does not look for records that have changed since. A mapping that is made from the export does.`,
    ];
  }
  const mapped = new Set(positions.values());
  const left = namesOfHeaders(exportNote, headers).flatMap(([name = ''], at) => {
    const column = findColumn(table, name);
    return column && isWritable(column) && !mapped.has(at) ? quote(headers[at] ?? '') : [];
  });
  return left.length > 0
    ? [`Edits under ${listSome(left)} are not mapped, and will not load.`]
    : [];
}

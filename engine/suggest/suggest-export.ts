import type { Catalog } from '../dataverse/metadata/catalog.ts';
import { findColumn, type Table } from '../dataverse/metadata/table.ts';
import { userTimeZone } from '../dataverse/user-zone.ts';
import { loadBackColumn } from '../export/load-back-column.ts';
import { asModifiedOn } from '../plan/load-back/export-layout.ts';
import { checkZone } from '../plan/load-back/zone-check.ts';
import type { ColumnMapping } from '../mapping/mapping.ts';
import { Refusal } from '../refusal.ts';
import type { Cell } from '../source/cell.ts';
import type { ExportNote } from '../source/source.ts';
import {
  CHECKSUM,
  firstHeader,
  hiddenHeader,
  MODIFIED_ON,
  namesOfHeaders,
} from '../source/workbook/dynamics-export.ts';
import { quote } from '../wording.ts';
import { plainColumn, suggestedMapping, type SuggestInput, type Suggestion } from './suggestion.ts';

/** The entity set of the table that an export came from. */
export async function exportedSet({ table }: ExportNote, catalog: Catalog): Promise<string> {
  const name = (await catalog.tableNames()).find(({ logicalName }) => logicalName === table);
  if (name) return name.entitySet;
  throw new Refusal(
    'SOURCE',
    `The file is a Dynamics 365 export of the table ${quote(table)}, which this environment does not have. Choose the environment that it came from.`,
  );
}

/** The mapping that loads an edited export back. The file names its columns, so nothing is guessed. */
export async function suggestForExport(note: ExportNote, input: SuggestInput): Promise<Suggestion> {
  const { inspection, table, catalog } = input;
  const { headers } = inspection;
  const idHeader = hiddenHeader(note, headers, table.primaryId);
  const exportModifiedOn = hiddenHeader(note, headers, MODIFIED_ON);
  if (idHeader === undefined || exportModifiedOn === undefined) {
    throw new Refusal(
      'SOURCE',
      `The file is a Dynamics 365 export, but its hidden column for ${idHeader === undefined ? 'the id' : 'Modified On'} has been deleted, renamed or repeated, so its rows cannot be compared with their records. Put the column back, or export again.`,
    );
  }
  const notes: string[] = [];
  const columns: ColumnMapping[] = [];
  for (const [position, names] of namesOfHeaders(note, headers).entries()) {
    const source = headers[position] ?? '';
    if (source === exportModifiedOn || names.includes(CHECKSUM)) continue;
    const first = (names.length === 1 && firstHeader(note, headers, names[0] ?? '')) || source;
    const column = await columnFor(names, table, catalog);
    const mapped =
      typeof column === 'string' || first === source ? column : `repeats ${quote(first)}`;
    if (typeof mapped === 'string') notes.push(`${quote(source)} ${mapped}, and is not loaded.`);
    else columns.push({ source, ...mapped });
  }

  const cellsUnder = (header: string): Cell[] =>
    inspection.rows.map((cells) => cells[headers.indexOf(header)] ?? null);
  const rows = {
    ids: cellsUnder(idHeader),
    modifiedOn: cellsUnder(exportModifiedOn).map(asModifiedOn),
  };
  const { timeZone, doubt } = await proposeZone(rows, input);
  const mapping = {
    ...suggestedMapping(input, [table.primaryId], columns),
    name: `Load back ${table.entitySet}`,
    exportModifiedOn,
    timeZone,
  };
  return { mapping, notes: doubt ? [...notes, doubt] : notes };
}

/** How a header with these logical names is loaded, or why it is not. */
async function columnFor(
  names: readonly string[],
  table: Table,
  catalog: Catalog,
): Promise<ColumnMapping | string> {
  const [name, other] = names;
  if (name === undefined) return 'was not a part of the export';
  if (other !== undefined) return `stands for both ${name} and ${other}`;
  if (name.includes('.')) return 'belongs to a related table';
  const column = findColumn(table, name);
  if (!column) return `is no longer a column of ${table.logicalName}`;
  return name === table.primaryId ? plainColumn(column) : loadBackColumn(column, catalog);
}

/** Times are exported in the zone of whoever exports them, who is most likely the signed-in user. */
async function proposeZone(
  rows: Parameters<typeof checkZone>[1],
  { client, table }: SuggestInput,
): Promise<{ timeZone: string; doubt?: string }> {
  const own = client && (await userTimeZone(client));
  const timeZone = own ?? 'UTC';
  const check = client && (await checkZone(timeZone, rows, { client, table }));
  const advice = 'Set "timeZone" to the zone of whoever exported the file, if that is another.';
  if (check?.better) {
    const doubt = `Modified On shows that the file's times are not in ${timeZone}. They are read in ${check.better}, which fits it. ${advice}`;
    return { timeZone: check.better, doubt };
  }
  if (own) return { timeZone };
  return {
    timeZone,
    doubt: `Your time zone could not be read, so times are read in UTC. ${advice}`,
  };
}

import { groupBy } from '../collections.ts';
import type { EnvironmentId } from '../dataverse/environment-id.ts';
import type { Catalog } from '../dataverse/metadata/catalog.ts';
import { STAMPS, type Column, type Table } from '../dataverse/metadata/table.ts';
import { shownField, type StoredRecord } from '../dataverse/records/record.ts';
import { newMapping } from '../mapping/edit-mapping.ts';
import { MAPPING_VERSION, type ColumnMapping, type Mapping } from '../mapping/mapping.ts';
import type { Cell } from '../source/cell.ts';
import { headerKey } from '../source/headers.ts';
import { ID_HEADER, originalHeader, type OwnNote } from '../source/own-export.ts';
import { openTimeZone } from '../values/dates/time-zone.ts';
import { cutToFit, exportCell } from './export-cell.ts';
import { loadBackColumn } from './load-back-column.ts';
import { labelsOf } from './option-labels.ts';
import { OriginalFormat, originalOf, type Original, type OriginalCell } from './original.ts';

export interface SheetRequest {
  readonly catalog: Catalog;
  readonly table: Table;
  /** One of a related table is read-only, and is named `alias.attribute`. */
  readonly columns: readonly Column[];
  readonly timeZone: string;
  readonly environment: EnvironmentId;
  readonly isTemplate: boolean;
  /** That of a sheet which is being refreshed. */
  readonly tag?: string;
  /** A cell as the file will hold it, where that is no workbook. */
  readonly asWritten?: (cell: Cell, column: Column) => Cell;
}

export interface SheetColumn {
  readonly header: string;
  readonly column: Column;
  /** It is not loaded back. */
  readonly isReadOnly: boolean;
  /** The labels of its options. A multi-select's cell holds several. */
  readonly list?: readonly string[];
}

/** The layout of a table's export, and how it is loaded back. */
export interface ExportSheet extends Pick<SheetRequest, 'table' | 'timeZone' | 'isTemplate'> {
  /** Names this export, in its last header and in the ids of the records that are added to it. */
  readonly tag: string;
  readonly columns: readonly SheetColumn[];
  /** Those of `columns`, and then the two hidden ones. */
  readonly headers: readonly string[];
  readonly mapping: Mapping;
  /** For the hidden sheet: `noteRows({ [tag]: note })`. */
  readonly note: OwnNote;
  readonly format: OriginalFormat;
  /** The cells under `columns`, and what the hidden cell is to keep of them. */
  cellsOf(record: StoredRecord): { cells: Cell[]; original: Original };
  /** One cell for each header. */
  rowOf(record: StoredRecord): Cell[];
}

/** An Excel table takes no longer header. */
const LONGEST_HEADER = 200;

export async function openExportSheet(request: SheetRequest): Promise<ExportSheet> {
  const { table, timeZone, isTemplate, environment, asWritten = cutToFit } = request;
  const { tag = randomHex(12) } = request;
  const headers = headersOf(request.columns);
  const loaded = await Promise.all(request.columns.map((column) => mappingOf(column, request)));
  const columns = request.columns.map((column, at): SheetColumn => ({
    column,
    header: headers[at] as string,
    isReadOnly: !loaded[at],
    ...('options' in column && { list: [...labelsOf(column).labels.values()] }),
  }));
  const place = { environmentUrl: environment.environmentUrl, targetEntitySet: table.entitySet };
  const mapped = loaded.flatMap((it, at) => (it ? { source: headers[at], ...it } : []));
  const id: ColumnMapping = {
    source: ID_HEADER,
    target: table.primaryId,
    kind: 'uniqueidentifier',
    treatEmptyAsNull: true,
  };
  const mapping: Mapping = {
    ...newMapping(place, {}, [table.primaryId], [...mapped, id]),
    schemaVersion: MAPPING_VERSION,
    name: `Load back ${table.entitySet}`,
    timeZone,
    exportedColumns: Object.fromEntries(columns.map(({ column, header }) => [column.name, header])),
  };

  const format = new OriginalFormat(request.columns.map(({ name }) => name));
  const [zone, stamp] = [openTimeZone(timeZone), randomHex(8)];
  const cellsOf: ExportSheet['cellsOf'] = (record) => {
    const originals: Record<string, OriginalCell> = {};
    const cells = request.columns.map((column) => {
      const field = shownField(record, column);
      const cell = asWritten(exportCell(column, field, zone), column);
      originals[column.name] = originalOf(field, cell);
      return cell;
    });
    return { cells, original: { stamp, id: record.id, cells: originals } };
  };
  return {
    ...{ table, timeZone, isTemplate, tag, columns, mapping, format, cellsOf },
    headers: [...headers, ID_HEADER, originalHeader({ tag, isTemplate })],
    note: { ...environment, mapping },
    rowOf(record) {
      const { cells, original } = cellsOf(record);
      cells.push(record.id, format.encode(original));
      return cells;
    },
  };
}

async function mappingOf(
  column: Column,
  { table, catalog }: SheetRequest,
): Promise<ColumnMapping | undefined> {
  if (column.name === table.primaryId || STAMPS.includes(column.name)) return undefined;
  const mapped = await loadBackColumn(column, catalog);
  if (typeof mapped === 'string') return undefined;
  const optionMap = 'options' in column ? labelsOf(column).optionMap : undefined;
  return { ...mapped, ...(optionMap && { optionMap }) };
}

/** Display names. Columns that share one, or have one of dvload's own, get their logical names too. */
function headersOf(columns: readonly Column[]): string[] {
  const nameOf = ({ displayName, name }: Column): string =>
    displayName.replace(/\s+/g, ' ').trim().slice(0, LONGEST_HEADER) || name;
  const alike = groupBy(columns, (column) => headerKey(nameOf(column)));
  return columns.map((column) => {
    const key = headerKey(nameOf(column));
    const isClear = alike.get(key)?.length === 1 && !key.startsWith('dvload');
    return isClear ? nameOf(column) : `${nameOf(column)} (${column.name})`;
  });
}

function randomHex(digits: number): string {
  return crypto.randomUUID().slice(-digits);
}

import { listSome, quote } from '../../wording.ts';
import { FAILED_ROWS_SHEET, MARK_SHEET, parseMark } from '../failed-rows-mark.ts';
import type { FileBytes } from '../file-bytes.ts';
import { fitCells, type GridRow, keepRows, sampleRows } from '../grid.ts';
import { countHeld, findHeaderRow } from '../header-row.ts';
import { headerText } from '../headers.ts';
import { XmlParts } from '../package/xml-parts.ts';
import type { Cell } from '../cell.ts';
import type { ExportNote, Source, SourceFile, SourceRequest } from '../source.ts';
import type { Area } from './cell-address.ts';
import { describes, EXPORT_SHEET, parseExportNote } from './dynamics-export.ts';
import { outlineSheet, withoutCoveredCells } from './sheet-outline.ts';
import { sheetRows } from './sheet-rows.ts';
import { readWorkbook, type Sheet, type Table, type Workbook } from './workbook-structure.ts';

const MOST_NAMES_LISTED = 20;

export async function openWorkbookFile(file: FileBytes): Promise<SourceFile> {
  const workbook = await readWorkbook(await XmlParts.open(file));
  const markSheet = workbook.sheets.find(({ name }) => name === MARK_SHEET);
  const noteSheet = workbook.sheets.find(({ name }) => name === EXPORT_SHEET);
  const exportNote = noteSheet && (await readExportNote(workbook, noteSheet));
  const ownSheets = [markSheet, exportNote && noteSheet];
  const sheets = workbook.sheets.filter((sheet) => !ownSheets.includes(sheet));
  return {
    tables: workbook.tables.map(({ name, sheet }) => ({ name, sheet: sheet.name })),
    sheets: sheets.map(({ name }) => name),
    hiddenSheets: sheets.filter(({ hidden }) => hidden).map(({ name }) => name),
    async locate(request) {
      const found = await findRows(workbook, request);
      return { table: 'area' in found ? found.name : undefined, sheet: found.sheet.name };
    },
    async open(request) {
      if (markSheet) return openFailedRows(workbook, markSheet, request);
      const source = await openRows(workbook, request);
      return exportNote && describes(exportNote, source.headers)
        ? { ...source, exportNote }
        : source;
    },
  };
}

async function readExportNote(workbook: Workbook, sheet: Sheet): Promise<ExportNote | undefined> {
  const [first] = await sampleRows(sheetRows(workbook, sheet));
  const text = first?.cells[0];
  return typeof text === 'string' ? parseExportNote(text) : undefined;
}

async function openFailedRows(
  workbook: Workbook,
  markSheet: Sheet,
  { expectedHeaders }: SourceRequest,
): Promise<Source> {
  let json = '';
  for await (const block of sheetRows(workbook, markSheet)) {
    for (const { number, cells } of block) {
      if (number > 1 && typeof cells[0] === 'string') json += cells[0];
    }
  }
  const mark = parseMark(json);
  if (!mark) {
    throw workbook.parts.file.refusal(
      'holds failed rows, but its hidden notes were altered or come from a newer dvload. Update dvload, or copy the rows to a new workbook.',
    );
  }
  const sheet = byName(workbook.sheets, FAILED_ROWS_SHEET)?.name;
  return { ...(await openRows(workbook, { sheet, expectedHeaders })), mark };
}

async function openRows(workbook: Workbook, request: SourceRequest): Promise<Source> {
  const found = await findRows(workbook, request);
  return 'area' in found ? openTable(workbook, found) : openSheet(workbook, found, request);
}

async function findRows(workbook: Workbook, request: SourceRequest): Promise<Table | SampledSheet> {
  const { file } = workbook.parts;
  const sheet = request.sheet === undefined ? undefined : byName(workbook.sheets, request.sheet);
  if (request.sheet !== undefined && !sheet) {
    throw file.refusal(`has no sheet ${quote(request.sheet)}. ${listSheets(workbook)}`);
  }

  const tables = workbook.tables.filter((table) => !sheet || table.sheet === sheet);
  const table =
    request.table === undefined
      ? tables.find((one) => one.sheet === sheet || !one.sheet.hidden)
      : byName(tables, request.table);
  if (table) return table;
  if (request.table !== undefined) {
    const where = sheet ? ` on sheet ${quote(sheet.name)}` : '';
    throw file.refusal(`has no table ${quote(request.table)}${where}. ${listTables(workbook)}`);
  }

  const candidates = sheet ? [sheet] : workbook.sheets.filter(({ hidden }) => !hidden);
  const found = await findSheet(workbook, candidates, request);
  if (found) return found;
  const where = sheet ? `sheet ${quote(sheet.name)}` : 'any visible sheet';
  throw file.refusal(`has no rows on ${where}. ${listSheets(workbook)}`);
}

interface SampledSheet {
  readonly sheet: Sheet;
  readonly sample: readonly GridRow[];
}

/**
 * The first that is not empty. A cover is passed over: a sheet with none of the mapped headers, or
 * with no mapping to go by, a sheet of one row.
 */
async function findSheet(
  workbook: Workbook,
  sheets: readonly Sheet[],
  { headerRow, expectedHeaders = [] }: SourceRequest,
): Promise<SampledSheet | undefined> {
  let first: SampledSheet | undefined;
  for (const sheet of sheets) {
    const sample = await sampleRows(sheetRows(workbook, sheet), headerRow);
    if (sample.length === 0) continue;
    const held = sample.map((row) => countHeld(row, expectedHeaders));
    // A later sheet is taken only on full evidence, since the wrong one would load without a sign.
    const enough = first ? expectedHeaders.length : Math.min(expectedHeaders.length, 1);
    const hasRows = expectedHeaders.length > 0 || sample.length > 1;
    if (hasRows && Math.max(...held) >= enough) return { sheet, sample };
    first ??= { sheet, sample };
  }
  return first;
}

/** Excel's names are unique whatever their case. */
function byName<Item extends { name: string }>(
  items: readonly Item[],
  wanted: string,
): Item | undefined {
  const fold = (name: string): string => name.normalize('NFC').trim().toLowerCase();
  const alike = items.filter(({ name }) => fold(name) === fold(wanted));
  return alike.length === 1 ? alike[0] : alike.find(({ name }) => name === wanted);
}

function listSheets({ sheets }: Workbook): string {
  if (sheets.length === 0) return 'It has no worksheets.';
  const names = sheets.map(({ name, hidden }) => quote(name) + (hidden ? ' (hidden)' : ''));
  return `Its sheets, for sourceSheet: ${listSome(names, MOST_NAMES_LISTED)}.`;
}

function listTables(workbook: Workbook): string {
  if (workbook.tables.length === 0) {
    return `It has no tables, so leave sourceTable out. ${listSheets(workbook)}`;
  }
  const names = workbook.tables.map(({ name, sheet }) => `${quote(name)} on ${quote(sheet.name)}`);
  return `Its tables, for sourceTable: ${listSome(names, MOST_NAMES_LISTED)}.`;
}

async function openTable(workbook: Workbook, table: Table): Promise<Source> {
  const { sheet, area, hasHeaderRow } = table;
  const blocks = (): AsyncIterable<readonly GridRow[]> => sheetRows(workbook, sheet);
  const layout = { table: table.name, sheet: sheet.name };
  const { name } = workbook.parts.file;
  if (!hasHeaderRow) return { name, layout, ...readArea(blocks, area, table.columnNames) };

  const sample = await sampleRows(blocks(), area.top);
  const cells = sample.find(({ number }) => number === area.top)?.cells.slice(area.left - 1);
  return {
    name,
    layout: { ...layout, headerRow: area.top },
    ...readArea(blocks, { ...area, top: area.top + 1 }, cells ?? table.columnNames),
  };
}

async function openSheet(
  workbook: Workbook,
  { sheet, sample: opening }: SampledSheet,
  request: SourceRequest,
): Promise<Source> {
  const { file } = workbook.parts;
  const widest = Math.max(...opening.map(({ cells }) => cells.length));
  const { width, merges } = await outlineSheet(workbook, sheet, widest);
  const blocks = (): AsyncIterable<readonly GridRow[]> =>
    withoutCoveredCells(sheetRows(workbook, sheet), merges);
  const sample = merges.length > 0 ? await sampleRows(blocks(), request.headerRow) : opening;

  const headerRow = findHeaderRow(sample, request);
  if (!sample.some(({ number }) => number > headerRow)) {
    throw file.refusal(
      `has too few rows on sheet ${quote(sheet.name)}: there is no data below row ${headerRow}, the header row. Add rows, or set sourceSheet or headerRow. ${listSheets(workbook)}`,
    );
  }
  const cells = sample.find(({ number }) => number === headerRow)?.cells ?? [];
  const area = { top: headerRow + 1, left: 1, bottom: Infinity, right: width };
  return {
    name: file.name,
    layout: { sheet: sheet.name, headerRow },
    ...readArea(blocks, area, cells),
  };
}

/** The sheet is read past the area to its end, because only there is its checksum known. */
function readArea(
  blocks: () => AsyncIterable<readonly GridRow[]>,
  { top, left, bottom, right }: Area,
  headerCells: readonly Cell[],
): Pick<Source, 'headers' | 'rows'> {
  const width = right - left + 1;
  return {
    headers: fitCells(headerCells, 0, width).map((cell, index) => headerText(cell, left + index)),
    rows: () =>
      keepRows(blocks(), ({ number, cells, hidden }) =>
        number < top || number > bottom
          ? undefined
          : { number, cells: fitCells(cells, left - 1, width), ...(hidden && { hidden }) },
      ),
  };
}

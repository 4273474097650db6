import type { Cell as ExcelCell, CellErrorValue, Worksheet } from 'exceljs';
import { count, quote } from '../../wording.ts';
import { type Cell, isErrorCell, isFormatted } from '../cell.ts';
import { columnOf } from './cell-address.ts';
import { toSerial } from './date-cells.ts';
import { escapeAttribute, escapeText } from './office-strings.ts';

export interface SheetToWrite {
  readonly name: string;
  /**
   * Makes the rows a table. A name that Excel would reject is replaced. Headers that no table can
   * have (repeated, blank or very long) are kept as they are, in a plain range.
   */
  readonly table?: string;
  readonly headers: readonly string[];
  readonly rows: Iterable<readonly Cell[]>;
  /** Very hidden: Excel's Unhide does not list it. */
  readonly hidden?: boolean;
}

export const WORKBOOK_AUTHOR = 'dvload';

const EXCEL = { rows: 1_048_576, columns: 16_384, sheetName: 31, tableName: 255, header: 255 };
const COLUMN_WIDTH = { least: 10, most: 60, filterButton: 4 };

/** Writes values only, so no text is ever a formula. Every cell reads back equal. */
export async function writeWorkbook(sheets: readonly SheetToWrite[]): Promise<Uint8Array> {
  // exceljs is a megabyte of code that most runs never need.
  const { default: exceljs } = await import('exceljs');
  const workbook = new exceljs.Workbook();
  workbook.creator = WORKBOOK_AUTHOR;
  // Excel keeps this sheet name for itself.
  const sheetNames = new Set(['history']);
  const tableNames = new Set<string>();

  for (const sheet of sheets) {
    const name = claim(legalSheetName(sheet.name), sheetNames, EXCEL.sheetName);
    const worksheet = workbook.addWorksheet(name, {
      state: sheet.hidden ? 'veryHidden' : 'visible',
      views: [{ state: 'frozen', ySplit: 1 }],
    });
    const rows = [...sheet.rows];
    if (rows.length >= EXCEL.rows || sheet.headers.length > EXCEL.columns) {
      throw new RangeError(
        `Sheet ${quote(name)} would have ${count(rows.length, 'row')} of ${count(sheet.headers.length, 'column')}, which is more than Excel holds.`,
      );
    }
    if (sheet.table !== undefined && suitTable(sheet.headers)) {
      const wanted = isTableName(sheet.table) ? sheet.table : 'Rows';
      worksheet.addTable({
        name: claim(wanted, tableNames, EXCEL.tableName),
        ref: 'A1',
        style: { theme: 'TableStyleMedium2', showRowStripes: true },
        columns: sheet.headers.map((header) => ({
          name: escapeAttribute(header),
          filterButton: true,
        })),
        // Only their number matters here, and a table has at least one.
        rows: Array.from({ length: Math.max(rows.length, 1) }, () => []),
      });
    }
    fill(worksheet, [sheet.headers, ...rows]);
  }
  return new Uint8Array(await workbook.xlsx.writeBuffer());
}

function fill(worksheet: Worksheet, rows: readonly (readonly Cell[])[]): void {
  const widths: number[] = [];
  for (const [rowIndex, cells] of rows.entries()) {
    const row = worksheet.getRow(rowIndex + 1);
    if (rowIndex === 0) row.font = { name: 'Calibri', size: 11, bold: true };
    const margin = rowIndex === 0 ? COLUMN_WIDTH.filterButton : 2;
    for (const [index, cell] of cells.entries()) {
      const length = cell === null ? 0 : setCell(row.getCell(index + 1), cell);
      widths[index] = Math.max(widths[index] ?? COLUMN_WIDTH.least, length + margin);
    }
  }
  for (const [index, width] of widths.entries()) {
    worksheet.getColumn(index + 1).width = Math.min(width, COLUMN_WIDTH.most);
  }
}

/** Returns about how many characters the cell shows. */
function setCell(target: ExcelCell, cell: NonNullable<Cell>): number {
  if (cell instanceof Date) {
    const { serial, format } = toSerial(cell);
    setCell(target, serial);
    target.numFmt = format;
    return format.length;
  }
  if (isFormatted(cell)) {
    setCell(target, cell.number);
    target.numFmt = cell.format;
    return cell.shown.length;
  }
  if (isErrorCell(cell)) {
    // A formula with no result must not come back as a blank, nor as a formula.
    const error = cell.uncalculated ? '#NULL!' : cell.error;
    target.value = { error: error as CellErrorValue['error'] };
    return cell.error.length;
  }
  if (typeof cell === 'string') {
    target.value = escapeText(cell);
    // As Text, "007" and "=A1" stay text when they are edited. Excel shows long Text as ####.
    if (cell.length <= 255) target.numFmt = '@';
    return cell.length;
  }
  target.value = typeof cell === 'number' && !Number.isFinite(cell) ? { error: '#NUM!' } : cell;
  return String(cell).length;
}

function suitTable(headers: readonly string[]): boolean {
  const distinct = new Set(headers.map((header) => header.toUpperCase().toLowerCase()));
  return (
    headers.length > 0 &&
    distinct.size === headers.length &&
    headers.every((header) => header.trim() !== '' && header.length <= EXCEL.header)
  );
}

function isTableName(name: string): boolean {
  const isAddress =
    (/^[a-z]{1,3}\d+$/i.test(name) && columnOf(name) <= EXCEL.columns) ||
    /^(r\d*)?(c\d*)?$/i.test(name);
  return /^[\p{L}_][\p{L}\p{M}\p{Nd}_.]*$/u.test(name) && !isAddress;
}

function legalSheetName(name: string): string {
  const legal = name
    .slice(0, EXCEL.sheetName)
    .replace(/[*?:\\/[\]\p{Cc}\p{Cs}\uFFFE\uFFFF]|^'|'$/gu, ' ');
  return legal.trim() || 'Sheet';
}

/** Names ignore case in Excel. A second use of one gets a number. */
function claim(wanted: string, taken: Set<string>, longest: number): string {
  let name = wanted.slice(0, longest);
  for (let number = 2; taken.has(name.toLowerCase()); number++) {
    name = `${wanted.slice(0, longest - `_${number}`.length)}_${number}`;
  }
  taken.add(name.toLowerCase());
  return name;
}

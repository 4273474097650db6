// From dvload's cells to Office.js's values.
import { isErrorCell, isFormatted, type Cell } from '../../engine/source/cell.ts';
import { toSerial } from '../../engine/source/workbook/date-cells.ts';
import { cellText } from '../../engine/values/cell-text.ts';
import type { ExcelValue } from './rows-xml.ts';

const DAYS_FROM_1900_TO_1904 = 1462;

/** The apostrophe, which Excel drops, keeps text from becoming a formula, a number or a date. */
export function asText(text: string): string {
  return text === '' ? '' : `'${text}`;
}

/** The value and the format that make Excel hold a cell as it is. */
export function toExcel(cell: Cell, date1904: boolean): { value: ExcelValue; format: string } {
  if (cell instanceof Date) {
    const { serial, format } = toSerial(cell);
    const shift = date1904 && !format.startsWith('hh') ? DAYS_FROM_1900_TO_1904 : 0;
    return { value: serial - shift, format };
  }
  if (isFormatted(cell)) return { value: cell.number, format: cell.format };
  const format = 'General';
  // A formula with no result must come back neither as a blank nor as a formula.
  if (isErrorCell(cell) && cell.uncalculated) return { value: '#NULL!', format };
  if (isErrorCell(cell))
    return { value: cell.error.startsWith('#') ? cell.error : '#VALUE!', format };
  return { value: typeof cell === 'string' ? asText(cell) : (cell ?? ''), format };
}

/** For an exported cell. A day before the workbook's first would show as another, so it is text. */
export function exportedToExcel(cell: Cell, date1904: boolean): ReturnType<typeof toExcel> {
  const isEarly = date1904 && cell instanceof Date && cell.getUTCFullYear() < 1904;
  return toExcel(isEarly ? cellText(cell) : cell, date1904);
}

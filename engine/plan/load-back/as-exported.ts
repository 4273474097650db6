// An export loses detail, such as which of two like names a lookup meant. Reading a cell that nobody
// touched could therefore change its record, so the record's value is turned into a cell instead.
import type { Column } from '../../dataverse/metadata/table.ts';
import { isReference, type Field } from '../../dataverse/records/record.ts';
import { withPlainBreaks } from '../../export/export-cell.ts';
import { isBlank, type Cell } from '../../source/cell.ts';
import { cellText } from '../../values/cell-text.ts';
import type { TimeZone } from '../../values/dates/time-zone.ts';
import { DAY } from '../../values/dates/written-date.ts';
import { EXCEL_DIGITS } from '../../values/numbers/decimal-text.ts';
import { displayValue } from '../../values/stored.ts';

/** Whether an export of the stored value would give this cell. */
export function isAsExported(cell: Cell, column: Column, stored: Field, zone: TimeZone): boolean {
  const text = cellText(cell);
  if (stored === null) return isBlank(cell);
  if (isReference(stored)) return asName(text) === asName(stored.name ?? '');
  if (column.type === 'datetime') {
    const shown = wallClock(column, stored, zone);
    if (!(cell instanceof Date)) return false;
    if (column.showsTime) return isSameSecond(cell, shown);
    return Math.floor(cell.getTime() / DAY) === Math.floor(shown / DAY);
  }
  if ('precision' in column) {
    const digits = (number: number): string => number.toPrecision(EXCEL_DIGITS);
    return typeof cell === 'number' && digits(cell) === digits(Number(stored));
  }
  if ('options' in column && column.type !== 'multichoice') {
    const option = column.options.find(({ value }) => value === Number(stored));
    // An option that has been deleted has no label to export.
    return option ? option.labels.includes(text) : isBlank(cell) || text === String(stored);
  }
  const shown = cellText(displayValue(column, stored));
  return isBlank(cell) ? isBlank(shown) : withPlainBreaks(text) === withPlainBreaks(shown);
}

/** The stored value as an export would show it, to set beside a cell. */
export function exportedText(column: Column, stored: Field, zone: TimeZone): string {
  if (stored === null) return '';
  if (isReference(stored)) return stored.name ?? stored.id;
  const isDate = column.type === 'datetime';
  return readableText(
    isDate ? new Date(wallClock(column, stored, zone)) : displayValue(column, stored),
  );
}

export function readableText(cell: Cell): string {
  return cell instanceof Date ? cellText(cell).replace('T', ' ') : cellText(cell);
}

/** Dataverse keeps whole seconds, and Excel keeps a time as an inexact fraction of a day. */
export function isSameSecond(cell: Date, time: number): boolean {
  return Math.round(cell.getTime() / 1000) === Math.floor(time / 1000);
}

function wallClock(column: Column & { type: 'datetime' }, stored: Field, zone: TimeZone): number {
  const time = Date.parse(stored as string);
  return column.behavior === 'UserLocal' ? zone.wallClock(time) : time;
}

function asName(text: string): string {
  return withPlainBreaks(text).trim().toLowerCase();
}

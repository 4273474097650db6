import { isTextColumn, type Column } from '../dataverse/metadata/table.ts';
import { isReference, type Field } from '../dataverse/records/record.ts';
import { LONGEST_CELL, type Cell } from '../source/cell.ts';
import type { TimeZone } from '../values/dates/time-zone.ts';
import { DAY, SECOND } from '../values/dates/written-date.ts';
import { displayValue, FIRST_EXCEL_DAY } from '../values/stored.ts';
import { labelsOf } from './option-labels.ts';

/** Stands for a secured value that reads as empty, since nothing tells whether it is. */
export const SECURED = '(secured)';
/** Ends a text that a cell cannot hold. */
export const CUT = ' [cut: too long for Excel]';

const NO_NAME = '(no name)';
const FIRST_EXCEL_TIME = Date.parse(FIRST_EXCEL_DAY);

/** A value as people work with it in a sheet. One that Excel would change is text. */
export function exportCell(column: Column, field: Field, zone: TimeZone): Cell {
  if (field === null) return column.secured ? SECURED : null;
  if (isReference(field)) return field.name?.trim() ? withPlainBreaks(field.name) : NO_NAME;
  if (isTextColumn(column)) return withPlainBreaks(String(field));
  if (column.type === 'datetime') {
    const time = Date.parse(field as string);
    const wallClock = column.behavior === 'UserLocal' ? zone.wallClock(time) : time;
    const hasTime = column.showsTime && column.behavior !== 'DateOnly';
    const step = hasTime ? SECOND : DAY;
    const date = new Date(Math.floor(wallClock / step) * step);
    if (date.getTime() >= FIRST_EXCEL_TIME && date.getUTCFullYear() <= 9999) return date;
    return date
      .toISOString()
      .replace(hasTime ? '.000Z' : /T.*/, '')
      .replace('T', ' ');
  }
  if (!('options' in column)) return displayValue(column, field);
  const { labels } = labelsOf(column);
  // An option that has been deleted has no label left.
  const label = (value: unknown): string => labels.get(Number(value)) ?? String(value);
  return column.type === 'multichoice'
    ? String(field).split(',').map(label).join('; ')
    : label(field);
}

/** Excel keeps a line break as a line feed alone. */
export function withPlainBreaks(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** The cell, or the start of a text that is too long for one. */
export function cutToFit(cell: Cell): Cell {
  if (typeof cell !== 'string' || cell.length <= LONGEST_CELL) return cell;
  return cell.slice(0, LONGEST_CELL - CUT.length).replace(/\p{Cs}$/u, '') + CUT;
}

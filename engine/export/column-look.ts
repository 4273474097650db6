// How an exported column looks and what it lets people type, for a workbook and for the Excel pane.
import { isInstant, type Column } from '../dataverse/metadata/table.ts';
import { LONGEST_CELL } from '../source/cell.ts';
import type { CellStyle, Validation } from '../source/workbook/writing/sheet-to-write.ts';
import { count } from '../wording.ts';
import { SECURED } from './export-cell.ts';
import type { ExportSheet, SheetColumn } from './export-sheet.ts';

type Look = Required<Pick<CellStyle, 'format'>> & CellStyle;
type NumberColumn = Extract<Column, { readonly precision: number }>;

export interface ColumnLook {
  /** For the whole column, so that rows which are typed below get it too. */
  readonly style: Look;
  readonly headerStyle: Look;
  /** In characters, for a column that has no text to fit. */
  readonly emptyWidth: number;
  readonly validation?: Validation<readonly string[]>;
  /** For beside the selected cell: only what the cell itself cannot show. At most 255 characters. */
  readonly hint?: string;
  /** A new record needs a value. */
  readonly isRequired: boolean;
  /** What its cells take, in a sentence. */
  readonly takes: string;
}

const TEXT = '@';
/** The asterisk is only shown: the header's text stays the display name. */
const REQUIRED_TEXT = '@" *"';
export const PLAIN_HEADER = { bold: true, color: 'FFFFFF', fill: '1F4E79' };
const REQUIRED_FILL = 'A4410E';
const READ_ONLY = { header: '6B6B6B', cell: { color: '595959', fill: 'EDEDED' } };
/** 1 January 1900 and 31 December 9999. */
const EXCEL_DAYS = { min: 1, max: 2_958_465.999_99 };

/** For `dvload id` and the original values, which must not spill over the cells beside them. */
export const HIDDEN_LOOK: Pick<ColumnLook, 'style' | 'headerStyle'> = {
  style: { ...READ_ONLY.cell, format: TEXT, overflow: 'cut' },
  headerStyle: { ...PLAIN_HEADER, fill: READ_ONLY.header, format: TEXT, overflow: 'cut' },
};

export function columnLook(
  sheetColumn: SheetColumn,
  sheet: Pick<ExportSheet, 'timeZone' | 'isTemplate'>,
): ColumnLook {
  const { column, isReadOnly } = sheetColumn;
  const isRequired = !isReadOnly && needsValue(column);
  const isMarked = isRequired && sheet.isTemplate;
  const fill = isReadOnly ? READ_ONLY.header : isMarked ? REQUIRED_FILL : PLAIN_HEADER.fill;
  const takes = whatItTakes(column);
  const notes = notesOn(sheetColumn, sheet).join(' ');
  return {
    style: {
      format: formatOf(column),
      ...(startsTopLeft(column) && { topLeft: true }),
      ...(isReadOnly && READ_ONLY.cell),
    },
    headerStyle: { ...PLAIN_HEADER, fill, format: isMarked ? REQUIRED_TEXT : TEXT },
    emptyWidth: emptyWidthOf(sheetColumn),
    validation: isReadOnly ? undefined : validationOf(sheetColumn, takes, sheet.isTemplate),
    hint: notes || undefined,
    isRequired,
    takes,
  };
}

function needsValue({ required, creatable, hasDefault, mayBeFilled }: Column): boolean {
  return required !== 'none' && creatable && !hasDefault && !mayBeFilled;
}

/** A date would touch the text beside it, and of several lines LibreOffice would show the last. */
function startsTopLeft({ type }: Column): boolean {
  return type === 'datetime' || type === 'memo';
}

function hasTime(column: Column): boolean {
  return column.type === 'datetime' && column.showsTime && column.behavior !== 'DateOnly';
}

function formatOf(column: Column): string {
  if (column.type === 'datetime') return hasTime(column) ? 'yyyy-mm-dd hh:mm' : 'yyyy-mm-dd';
  // As a number, Excel would round what is typed in a big whole number's cell to 15 digits.
  if (!('precision' in column) || column.type === 'bigint') return TEXT;
  // Whole numbers are often years or codes, which separators would spoil.
  if (column.type === 'integer') return '0';
  const most = mostDecimals(column);
  const isFixed = column.type === 'money' && !column.currencyPrecision;
  const always = isFixed ? most : Math.min(most, 2);
  return most === 0 ? '#,##0' : `#,##0.${'0'.repeat(always).padEnd(most, '#')}`;
}

function mostDecimals({ precision, currencyPrecision = {} }: NumberColumn): number {
  const ofCurrencies = Object.values(currencyPrecision);
  return ofCurrencies.length > 0 ? Math.max(...ofCurrencies) : precision;
}

function emptyWidthOf({ column, list }: SheetColumn): number {
  if (column.type === 'datetime') return formatOf(column).length + 2;
  if (list) return Math.min(30, Math.max(10, ...list.map(({ length }) => length + 3)));
  if (column.type === 'memo' || column.type === 'uniqueidentifier') return 38;
  if (column.type === 'string') return Math.min(column.maxLength + 2, 24);
  return column.type === 'lookup' ? 24 : 14;
}

function whatItTakes(column: Column): string {
  if ('maxLength' in column) return `Text of up to ${count(column.maxLength, 'character')}.`;
  if ('precision' in column) {
    const range = `from ${shownLimit(column.min)} to ${shownLimit(column.max)}`;
    const decimals = mostDecimals(column);
    if (decimals === 0) return `A whole number ${range}.`;
    return `${column.type === 'money' ? 'An amount' : 'A number'} ${range}, with up to ${count(decimals, 'decimal')}.`;
  }
  if (column.type === 'datetime') {
    return hasTime(column)
      ? 'A date and time, such as 2030-12-31 14:30.'
      : 'A date, such as 2030-12-31.';
  }
  if (column.type === 'multichoice') return 'One or more values from the list.';
  if ('options' in column) return 'One value from the list.';
  if (column.type === 'lookup') return 'The name of a record that exists, or its id.';
  return column.type === 'uniqueidentifier' ? 'An id (GUID).' : 'Nothing.';
}

function shownLimit(limit: string): string {
  return limit.replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en-US'));
}

function notesOn(
  { column, isReadOnly }: SheetColumn,
  { timeZone, isTemplate }: Pick<ExportSheet, 'timeZone' | 'isTemplate'>,
): string[] {
  const isLoaded = !isReadOnly;
  return [
    isReadOnly && 'Read-only: changes here are not loaded.',
    isLoaded && !isTemplate && !column.updatable && 'Only a new row can set this.',
    isLoaded && !column.creatable && 'A new row cannot set this.',
    isInstant(column) && hasTime(column) && `Time zone: ${timeZone}.`,
    isLoaded && column.type === 'multichoice' && 'Put a semicolon between several values.',
    column.secured === true &&
      (isTemplate
        ? 'Secured: whoever loads the file needs the right to set it.'
        : `${SECURED} means that the value is hidden from you, or empty. Such a cell is not loaded back.`),
  ].filter((note) => note !== false);
}

function validationOf(
  { column, list }: SheetColumn,
  message: string,
  isTemplate: boolean,
): ColumnLook['validation'] {
  if (list && list.length > 0) {
    const otherValues = column.type === 'multichoice' ? 'allow' : 'stop';
    return { kind: 'list', list, otherValues, message };
  }
  // An export can hold values from before a limit was set, and long numbers as text.
  const otherValues = isTemplate ? 'stop' : 'warn';
  if ('maxLength' in column && column.maxLength < LONGEST_CELL) {
    return { kind: 'textLength', min: 0, max: column.maxLength, otherValues, message };
  }
  if ('precision' in column && column.type !== 'bigint') {
    const kind = mostDecimals(column) === 0 ? 'whole' : 'decimal';
    return { kind, min: Number(column.min), max: Number(column.max), otherValues, message };
  }
  if (column.type !== 'datetime') return undefined;
  const early = 'A date before 1900 is text to Excel: write it as 1899-12-31, and keep it.';
  return { kind: 'date', ...EXCEL_DAYS, otherValues: 'warn', message: `${message} ${early}` };
}

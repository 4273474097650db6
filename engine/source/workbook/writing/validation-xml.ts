import { columnName } from '../cell-address.ts';
import { escapeAttribute } from '../office-strings.ts';
import { escapeXml } from './cell-xml.ts';
import {
  type SheetToWrite,
  type ListPlace,
  SHEET_LIMITS,
  type Validation,
} from './sheet-to-write.ts';

/** Excel takes a workbook with longer ones for damaged. */
const LONGEST = { title: 32, message: 255 };

/**
 * Excel extends a table's validations as the table grows. Libraries expand them cell by cell, and
 * take minutes over a whole column.
 */
const SPARE_ROWS = 2000;

/** Each reaches from below the header to well below the last of the sheet's `rows`. */
export function validationsXml(sheet: SheetToWrite, rows: number): string {
  const { headers, headerRow = 1, columns = [] } = sheet;
  const lastRow = Math.min(headerRow + rows + SPARE_ROWS, SHEET_LIMITS.rows);
  const elements = columns.flatMap(({ validation, hint }, at) => {
    if (!validation && hint === undefined) return [];
    const letter = columnName(at + 1);
    const prompt =
      hint === undefined
        ? ''
        : ` showInputMessage="1" promptTitle="${messageOf(headers[at] ?? '', LONGEST.title)}" prompt="${messageOf(hint)}"`;
    const cells = `${prompt} sqref="${letter}${headerRow + 1}:${letter}${lastRow}"`;
    return validation
      ? `<dataValidation${checkOf(validation)}${cells}>${formulasOf(validation)}</dataValidation>`
      : `<dataValidation${cells}/>`;
  });
  if (elements.length === 0) return '';
  return `<dataValidations count="${elements.length}">${elements.join('')}</dataValidations>`;
}

function checkOf({ kind, otherValues, message }: Validation<ListPlace>): string {
  const check = ` type="${kind}" allowBlank="1"`;
  if (otherValues === 'allow') return check;
  const style = otherValues === 'warn' ? 'warning' : 'stop';
  return `${check} errorStyle="${style}" showErrorMessage="1" error="${messageOf(message)}"`;
}

function formulasOf(validation: Validation<ListPlace>): string {
  if (validation.kind !== 'list') {
    return `<formula1>${validation.min}</formula1><formula2>${validation.max}</formula2>`;
  }
  const { sheet, column, length } = validation.list;
  const letter = columnName(column);
  const cells = `'${sheet.replaceAll("'", "''")}'!$${letter}$2:$${letter}$${length + 1}`;
  return `<formula1>${escapeXml(cells)}</formula1>`;
}

function messageOf(text: string, longest = LONGEST.message): string {
  const short = text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
  return escapeXml(escapeAttribute(short));
}

// From a column's look to Office.js's formats and validations.
import type { ColumnLook } from '../../engine/export/column-look.ts';
import { SHEET_LIMITS } from '../../engine/source/workbook/writing/sheet-to-write.ts';

/** Of the default font: a digit is 7 pixels wide, a cell has 5 of padding, and 4 pixels are 3 points. */
const POINTS = { perCharacter: 5.25, padding: 3.75 };
const LONGEST = { prompt: 255, alert: 225 };

export function setStyle(range: Excel.Range, style: ColumnLook['style']): void {
  const { format, bold, color, fill, overflow } = style;
  // Office.js gives a single value to every cell, though its typings do not say so.
  range.numberFormat = format as unknown as string[][];
  if (bold) range.format.font.bold = true;
  if (color) range.format.font.color = `#${color}`;
  if (fill) range.format.fill.color = `#${fill}`;
  if (overflow === 'cut') range.format.horizontalAlignment = Excel.HorizontalAlignment.fill;
}

export function setWidth(range: Excel.Range, characters: number): void {
  range.format.columnWidth = characters * POINTS.perCharacter + POINTS.padding;
}

/** From below the header to the sheet's last row. `list` is the formula that names its list. */
export function setValidation(
  sheet: Excel.Worksheet,
  column: number,
  { validation, hint }: ColumnLook,
  list = '',
): void {
  const { dataValidation } = sheet.getRangeByIndexes(1, column, SHEET_LIMITS.rows - 1, 1);
  if (validation) {
    dataValidation.rule = ruleOf(validation, list);
    dataValidation.errorAlert = {
      ...{ title: '', message: validation.message.slice(0, LONGEST.alert) },
      showAlert: validation.otherValues !== 'allow',
      style: validation.otherValues === 'stop' ? 'Stop' : 'Warning',
    };
  }
  if (hint)
    dataValidation.prompt = { title: '', message: hint.slice(0, LONGEST.prompt), showPrompt: true };
}

function ruleOf(
  validation: NonNullable<ColumnLook['validation']>,
  list: string,
): Excel.DataValidationRule {
  if (validation.kind === 'list') return { list: { inCellDropDown: true, source: list } };
  const { kind, min, max } = validation;
  // As dates, the limits hold whichever day the workbook counts from.
  if (kind === 'date') return { date: { operator: 'LessThanOrEqualTo', formula1: '9999-12-31' } };
  const limits = { operator: 'Between', formula1: min, formula2: max } as const;
  return { [kind === 'whole' ? 'wholeNumber' : kind]: limits };
}

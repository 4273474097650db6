// From Office.js's values to a workbook's XML.
import { columnName } from '../../engine/source/workbook/cell-address.ts';
import { customDisplay, type Display } from '../../engine/source/workbook/date-cells.ts';
import { escapeText } from '../../engine/source/workbook/office-strings.ts';

export type ExcelValue = string | number | boolean;

/** Rows as Office.js gives them. `top` and `left` count from 0. */
export interface Block {
  readonly top: number;
  readonly left: number;
  readonly values: readonly (readonly ExcelValue[])[];
  readonly valueTypes?: readonly (readonly string[])[];
  readonly numberFormat?: readonly (readonly string[])[];
  /** For each row: whether it is hidden or filtered out. */
  readonly hidden?: readonly boolean[];
}

/** Positions among the styles of a copy. */
const STYLES: Readonly<Record<Display, number>> = { number: 0, date: 1, time: 2 };

export function xmlText(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A block as a saved workbook would hold it, so that the same reader gives the same cells. */
export function rowsXml({ top, left, values, valueTypes, numberFormat, hidden }: Block): string {
  const styles = new Map<string, number>();
  const styleOf = (format = 'General'): number => {
    if (!styles.has(format)) styles.set(format, STYLES[customDisplay(format)]);
    return styles.get(format) ?? 0;
  };
  const rows = values.map((row, down) => {
    const cells = row.map((value, across) => {
      if (value === '') return '';
      const start = `<c r="${columnName(left + across + 1)}${top + down + 1}"`;
      if (typeof value === 'number')
        return `${start} s="${styleOf(numberFormat?.[down]?.[across])}"><v>${value}</v></c>`;
      if (typeof value === 'boolean') return `${start} t="b"><v>${Number(value)}</v></c>`;
      // An error and the text "#N/A" differ only in their type. A picture in a cell reads as an error.
      const isError =
        /^(Error|RichValue)$/.test(valueTypes?.[down]?.[across] ?? '') && value.startsWith('#');
      const text = xmlText(escapeText(value));
      return isError
        ? `${start} t="e"><v>${text}</v></c>`
        : `${start} t="inlineStr"><is><t>${text}</t></is></c>`;
    });
    return `<row r="${top + down + 1}"${hidden?.[down] ? ' hidden="1"' : ''}>${cells.join('')}</row>`;
  });
  return rows.join('');
}

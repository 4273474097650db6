// From Office.js's values to a workbook's XML.
import { columnName } from '../../engine/source/workbook/cell-address.ts';
import { escapeText } from '../../engine/source/workbook/office-strings.ts';
import type { Bounds } from './bounds.ts';

export type ExcelValue = string | number | boolean;

/** A range's cells, as Office.js gives them. */
export interface Cells extends Bounds {
  readonly values: readonly (readonly ExcelValue[])[];
  readonly valueTypes?: readonly (readonly string[])[];
  readonly numberFormat?: readonly (readonly string[])[];
  /** The value, where a cell has no formula. */
  readonly formulas?: readonly (readonly ExcelValue[])[];
}

/** Rows that follow each other. `top` counts from 0. */
export interface Block {
  readonly top: number;
  /** One for each row: whether it is hidden or filtered out. */
  readonly hidden: readonly boolean[];
  /** From left to right. The columns between them are empty. */
  readonly parts: readonly Cells[];
}

const GENERAL = 'General';

export function xmlText(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function rowOfTexts(top: number, left: number, texts: readonly string[]): Block {
  const cells = { top, left, height: 1, width: texts.length, values: [texts] };
  return { top, hidden: [false], parts: [cells] };
}

/** Rows as a saved workbook would hold them, so that the same reader gives the same cells. */
export class SheetXml {
  readonly rows: Blob[] = [];
  readonly #styles = new Map([[GENERAL, 0]]);

  /** The format code of each style, by its number. */
  get formats(): string[] {
    return [...this.#styles.keys()];
  }

  add({ top, hidden, parts }: Block): void {
    const rows = hidden.map((isHidden, down) => {
      const cells = parts.map((part) => this.#cells(part, down)).join('');
      return `<row r="${top + down + 1}"${isHidden ? ' hidden="1"' : ''}>${cells}</row>`;
    });
    this.rows.push(new Blob([rows.join('')]));
  }

  #cells({ top, left, values, valueTypes, numberFormat }: Cells, down: number): string {
    const cells = (values[down] ?? []).map((value, across) => {
      if (value === '') return '';
      const start = `<c r="${columnName(left + across + 1)}${top + down + 1}"`;
      if (typeof value === 'number')
        return `${start} s="${this.#styleOf(numberFormat?.[down]?.[across])}"><v>${value}</v></c>`;
      if (typeof value === 'boolean') return `${start} t="b"><v>${Number(value)}</v></c>`;
      // An error and the text "#N/A" differ only in their type. A picture in a cell reads as an error.
      const isError =
        /^(Error|RichValue)$/.test(valueTypes?.[down]?.[across] ?? '') && value.startsWith('#');
      const text = xmlText(escapeText(value));
      return isError
        ? `${start} t="e"><v>${text}</v></c>`
        : `${start} t="inlineStr"><is><t>${text}</t></is></c>`;
    });
    return cells.join('');
  }

  #styleOf(format = GENERAL): number {
    const style = this.#styles.get(format) ?? this.#styles.size;
    this.#styles.set(format, style);
    return style;
  }
}

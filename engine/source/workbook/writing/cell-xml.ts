import { type Cell, isFormatted } from '../../cell.ts';
import { columnName } from '../cell-address.ts';
import { customDisplay, toSerial } from '../date-cells.ts';
import { escapeText } from '../office-strings.ts';
import type { CellStyle } from './sheet-to-write.ts';
import type { Styles } from './styles.ts';

const TEXT_FORMAT = '@';
const GENERAL = 'General';
/** Some releases of Excel show longer Text as ####. */
const LONGEST_TEXT = 255;
/** Earlier days need formats of their own to read back as they were. */
const FIRST_PLAIN_DAY = 61;
/** Most text has none of these, and is written as it is. */
// eslint-disable-next-line no-control-regex
const NEEDS_CARE = /[\0-\x1F&<>\x7F-\x9F\uD800-\uDFFF\uFFFE\uFFFF]|_x|^ | $/;
const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
};

export function escapeXml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}

/** Spells the cells of one column. It writes values only, so no text is ever a formula. */
export class CellWriter {
  readonly #opening: string;
  readonly #style: CellStyle;
  readonly #styles: Styles;
  readonly #dateFormat: string | undefined;
  readonly #numberFormat: string;
  readonly #textFormat: string;
  /** What follows a cell's address, by its format. */
  readonly #styleAttributes = new Map<string, string>();

  /** The column counts from 1. */
  constructor(column: number, style: CellStyle, styles: Styles) {
    this.#opening = `<c r="${columnName(column)}`;
    this.#style = style;
    this.#styles = styles;
    const { format = GENERAL } = style;
    const isDate = customDisplay(format) !== 'number';
    const isText = format.startsWith(TEXT_FORMAT);
    this.#dateFormat = isDate ? format : undefined;
    this.#numberFormat = isDate || isText ? GENERAL : format;
    this.#textFormat = isText ? format : TEXT_FORMAT;
  }

  xml(cell: NonNullable<Cell>, row: string): string {
    if (typeof cell === 'string') {
      // As Text, "007" and "=A1" stay text when they are edited.
      const start = this.#start(row, cell.length <= LONGEST_TEXT ? this.#textFormat : GENERAL);
      return NEEDS_CARE.test(cell)
        ? `${start} t="inlineStr"><is><t xml:space="preserve">${escapeXml(escapeText(cell))}</t></is></c>`
        : `${start} t="inlineStr"><is><t>${cell}</t></is></c>`;
    }
    if (typeof cell === 'number') return this.#number(cell, row, this.#numberFormat);
    if (typeof cell === 'boolean') return `${this.#start(row, GENERAL)} t="b"><v>${+cell}</v></c>`;
    if (cell instanceof Date) {
      const { serial, format } = toSerial(cell);
      const ofColumn = serial >= FIRST_PLAIN_DAY ? this.#dateFormat : undefined;
      return this.#number(serial, row, ofColumn ?? format);
    }
    if (isFormatted(cell)) return this.#number(cell.number, row, cell.format);
    // A formula with no result must not come back as a blank, nor as a formula.
    return this.#error(cell.uncalculated ? '#NULL!' : cell.error, row);
  }

  #number(number: number, row: string, format: string): string {
    if (!Number.isFinite(number)) return this.#error('#NUM!', row);
    return `${this.#start(row, format)}><v>${number}</v></c>`;
  }

  #error(error: string, row: string): string {
    return `${this.#start(row, GENERAL)} t="e"><v>${escapeXml(escapeText(error))}</v></c>`;
  }

  #start(row: string, format: string): string {
    let style = this.#styleAttributes.get(format);
    if (style === undefined) {
      const id = this.#styles.idOf({ ...this.#style, format });
      style = id === 0 ? '"' : `" s="${id}"`;
      this.#styleAttributes.set(format, style);
    }
    return this.#opening + row + style;
  }
}

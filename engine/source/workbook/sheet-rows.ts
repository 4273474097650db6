import type { Refusal } from '../../refusal.ts';
import { count, quote } from '../../wording.ts';
import type { FileBytes } from '../file-bytes.ts';
import type { GridRow } from '../grid.ts';
import { LIMITS } from '../limits.ts';
import { type Attributes, type XmlListener, XmlParser } from '../package/xml-parser.ts';
import { type Cell, isBlank } from '../cell.ts';
import { type Area, columnName, columnOf, parseArea, rowOf } from './cell-address.ts';
import { fromIso } from './date-cells.ts';
import { GENERAL } from './number-formats.ts';
import { detach, RichText, unescapeText } from './office-strings.ts';
import { PLAIN_ROW } from './plain-xml.ts';
import { parseNumber, smallWholeNumber } from './stored-numbers.ts';
import type { CellContext, Sheet, Workbook } from './workbook-structure.ts';

/** A sheet's rows in order. Each row's last cell holds a value. */
export async function* sheetRows(workbook: Workbook, sheet: Sheet): AsyncGenerator<GridRow[]> {
  const { parts } = workbook;
  const listener = new SheetListener(parts.file, sheet, await workbook.cellContext());
  const parser = new XmlParser(parts.file, sheet.path, listener, PLAIN_ROW);
  for await (const piece of parts.text(sheet.path)) {
    parser.write(piece);
    yield listener.takeRows();
  }
  parser.close();
  yield listener.takeRows();
}

/**
 * Neither a row nor its cells come from a literal. V8 would see the sampled rows survive, and put
 * all later ones among its long-lived objects, which takes 70 MB more at the peak.
 */
class SheetRow implements GridRow {
  readonly number: number;
  readonly cells: readonly Cell[];
  readonly hidden: boolean;

  constructor(number: number, cells: readonly Cell[], hidden: boolean) {
    this.number = number;
    this.cells = cells;
    this.hidden = hidden;
  }
}

function isSame(cell: Cell | undefined, other: Cell): boolean {
  return JSON.stringify(cell) === JSON.stringify(other);
}

class SheetListener implements XmlListener {
  readonly #file: FileBytes;
  readonly #sheet: Sheet;
  readonly #context: CellContext;
  readonly #inline = new RichText();

  #rows: GridRow[] = [];
  #lastKept = 0;
  #uncalculatedArrays: { readonly area: Area; readonly cell: Cell }[] = [];
  /** Drawings and extensions reuse names such as `row`. */
  #inData = false;

  #row = 0;
  #rowIsNumbered = false;
  #rowIsHidden = false;
  readonly #cells: Cell[] = [];

  #column = 0;
  #type: string | undefined;
  #style: string | undefined;
  #value = '';
  #inValue = false;
  #hasValue = false;
  #formula: string | undefined;
  #inFormula = false;
  /** The cells that the formula fills, if it is an array formula. */
  #arrayArea: Area | undefined;
  #hasInline = false;

  constructor(file: FileBytes, sheet: Sheet, context: CellContext) {
    this.#file = file;
    this.#sheet = sheet;
    this.#context = context;
  }

  takeRows(): GridRow[] {
    const rows = this.#rows;
    this.#rows = [];
    return rows;
  }

  open(name: string, attributes: Attributes): void {
    if (!this.#inData) this.#inData = name === 'sheetData';
    else if (name === 'c') this.#openCell(attributes);
    else if (name === 'v') this.#inValue = this.#hasValue = true;
    else if (name === 'f') this.#openFormula(attributes);
    else if (name === 'row') this.#openRow(attributes);
    else if (name === 'is') this.#hasInline = true;
    else if (this.#hasInline) this.#inline.open(name);
  }

  text(text: string): void {
    if (this.#inValue) this.#value += text;
    else if (this.#inFormula) this.#formula += text;
    else if (this.#hasInline) this.#inline.text(text);
  }

  close(name: string): void {
    if (!this.#inData) return;
    if (name === 'v') this.#inValue = false;
    else if (name === 'f') this.#inFormula = false;
    else if (name === 'c') this.#closeCell();
    else if (name === 'row') this.#closeRow();
    else if (name === 'sheetData') this.#inData = false;
    else if (this.#hasInline) {
      this.#inline.close(name);
      if (this.#inline.length > LIMITS.cellCharacters) throw this.#tooLong();
    }
  }

  // A row or a cell without an address follows the one before it.
  #openRow({ r, hidden }: Attributes): void {
    this.#rowIsHidden = hidden === '1' || hidden === 'true';
    this.#rowIsNumbered = r !== undefined;
    this.#row = r === undefined ? this.#row + 1 : Number(r);
    this.#column = 0;
  }

  #openCell({ r, t, s }: Attributes): void {
    this.#column = r ? columnOf(r) : this.#column + 1;
    if (r && !this.#rowIsNumbered) this.#row = rowOf(r) || this.#row;
    this.#type = t;
    this.#style = s;
    this.#value = '';
    this.#hasValue = false;
    this.#formula = undefined;
  }

  #openFormula({ t, ref = '' }: Attributes): void {
    this.#inFormula = true;
    this.#formula = '';
    this.#arrayArea = t === 'array' ? parseArea(ref) : undefined;
  }

  #closeCell(): void {
    const cell = this.#readCell();
    this.#hasInline = false;
    if (cell === null || cell === '') return;
    if (typeof cell === 'string' && cell.length > LIMITS.cellCharacters) {
      throw this.#tooLong();
    }
    if (this.#column > LIMITS.columns) {
      throw this.#file.refusal(
        `has more than ${count(LIMITS.columns, 'column')} on sheet ${quote(this.#sheet.name)}, which is the limit. Remove the columns that you do not load.`,
      );
    }
    const cells = this.#cells;
    const index = this.#column - 1;
    if (index < 0) throw this.#damaged(`a cell in row ${this.#row} has no valid address`);
    if (index < cells.length && cells[index] !== null && !isSame(cells[index], cell)) {
      throw this.#damaged(`cell ${this.#address()} has two values`);
    }
    while (cells.length < index) cells.push(null);
    cells[index] = cell;
  }

  #closeRow(): void {
    const cells = this.#cells.splice(0);
    if (this.#uncalculatedArrays.length > 0) this.#fillArrays(cells);
    if (cells.every(isBlank)) return;
    if (!Number.isSafeInteger(this.#row) || this.#row <= this.#lastKept) {
      throw this.#damaged(`the row after row ${this.#lastKept} is out of order`);
    }
    this.#lastKept = this.#row;
    this.#rows.push(new SheetRow(this.#row, cells, this.#rowIsHidden));
  }

  /** Only the first cell of an array formula says that it is one. */
  #fillArrays(cells: Cell[]): void {
    this.#uncalculatedArrays = this.#uncalculatedArrays.filter(
      ({ area }) => area.bottom >= this.#row,
    );
    for (const { area, cell } of this.#uncalculatedArrays) {
      while (cells.length < Math.min(area.right, LIMITS.columns)) cells.push(null);
      cells.fill(cell, area.left - 1, area.right);
    }
  }

  /** Text can be an empty result. Some writers save 0 for a result that they leave to Excel. */
  #lacksResult(): boolean {
    if (this.#hasInline || this.#type === 'e') return false;
    if (this.#type === 'str') return !this.#hasValue;
    const isNumber = (this.#type ?? 'n') === 'n';
    return this.#value === '' || (isNumber && this.#value === '0' && this.#context.isUncalculated);
  }

  /** A formula's value is the result that was saved with it. */
  #readCell(): Cell {
    const inline = this.#hasInline ? this.#inline.take() : '';
    if (inline !== '') return inline;
    if (this.#formula !== undefined && this.#lacksResult()) {
      // The cells that share a formula do not repeat its text.
      const cell = { error: detach(`=${this.#formula || '…'}`), uncalculated: true };
      if (this.#arrayArea) this.#uncalculatedArrays.push({ area: this.#arrayArea, cell });
      return cell;
    }
    const value = this.#value;
    if (value === '') return this.#type === 'e' ? { error: '#VALUE!' } : null;
    switch (this.#type) {
      case undefined:
      case 'n':
        return this.#readNumber(value);
      case 's': {
        const index = smallWholeNumber(value);
        if (index === undefined && value.trim() === '') return null;
        const text = this.#context.strings[index ?? Number(value)];
        if (text !== undefined) return text;
        throw this.#damaged(`the text of cell ${this.#address()} is missing`);
      }
      case 'b':
        if (/^\s*(1|true)\s*$/i.test(value)) return true;
        return /^\s*(0|false)\s*$/i.test(value) ? false : detach(value);
      case 'e':
        return { error: value.trim() };
      case 'd':
        return fromIso(value.trim());
      default:
        return detach(unescapeText(value));
    }
  }

  #readNumber(value: string): Cell {
    const number = smallWholeNumber(value) ?? parseNumber(value);
    if (typeof number !== 'number') return number;
    const { formats, date1904 } = this.#context;
    const style = Number(this.#style ?? 0);
    if (!formats && style > 0) {
      throw this.#damaged(`the format of cell ${this.#address()}, which may be a date, is missing`);
    }
    return (formats?.[style] ?? GENERAL)(number, date1904);
  }

  #address(): string {
    return `${columnName(Math.min(this.#column, LIMITS.columns))}${this.#row}`;
  }

  #tooLong(): Refusal {
    return this.#file.refusal(
      `has more than ${count(LIMITS.cellCharacters, 'character')} in cell ${this.#address()} of sheet ${quote(this.#sheet.name)}, the limit for a cell. Shorten it.`,
    );
  }

  #damaged(detail: string): Refusal {
    return this.#file.damaged(`on sheet ${quote(this.#sheet.name)}, ${detail}`);
  }
}

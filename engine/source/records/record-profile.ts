import { amountsOf, type CellKind, kindOf, bareText } from '../cell-kind.ts';
import type { Cell } from '../cell.ts';
import { ownCells, type ReadRow } from '../read-source.ts';
import { labelStrength, type LabelStrength } from './footer-words.ts';

/** A cell that holds something. */
export interface Value {
  readonly cell: Cell;
  readonly column: number;
  readonly kind: CellKind;
  readonly text: string;
  /** Present if it may label a total. */
  readonly label?: LabelStrength;
}

/** What reports write in a cell that they have nothing for. */
const FILLER = /^([-–—]{1,3}|n\/a|null|\\N)$/i;
const ID_HEADER = /(\b|_)(id|no|nr|num|number|code|key|ref|phone|zip)\b|nummer|numéro|número|#/i;
/** The share of the records that must agree for something to count as usual. */
const USUAL = 0.9;
const LONGEST_TEXT = 1000;

export function valuesOf(row: ReadRow): Value[] {
  return ownCells(row).flatMap((cell, column) => {
    const kind = kindOf(cell);
    if (kind === 'blank') return [];
    const text = bareText(cell).slice(0, LONGEST_TEXT);
    if (FILLER.test(text)) return [];
    return { cell, column, kind, text, label: kind === 'amount' ? undefined : labelStrength(text) };
  });
}

/** What the last records of a source look like, to hold a doubtful row against. */
export class RecordProfile {
  readonly #headers: readonly string[];
  readonly #columns: Value[][];
  readonly #loneColumns = new Set<number>();
  #records = 0;
  #afterGaps = 0;

  constructor(headers: readonly string[]) {
    this.#headers = headers;
    this.#columns = headers.map(() => []);
  }

  add(values: readonly Value[], isAfterGap: boolean): void {
    this.#afterGaps += Number(isAfterGap && this.#records > 0);
    this.#records++;
    for (const value of values) this.#columns[value.column]?.push(value);
    if (values.length === 1 && values[0]) this.#loneColumns.add(values[0].column);
  }

  get isEmpty(): boolean {
    return this.#records === 0;
  }

  /** There is one column, not counting notes beside it. */
  get isList(): boolean {
    const isNamed = (at: number): boolean => !/^col_\d+$/.test(this.#headers[at] ?? '');
    return this.#columns.filter((_, at) => isNamed(at) || this.#isUsual(at)).length <= 1;
  }

  /** In a file with a blank line after every row, a gap says nothing. */
  get isDoubleSpaced(): boolean {
    return this.#afterGaps > 1 && this.#afterGaps >= USUAL * (this.#records - 1);
  }

  /** How many of the columns that records usually fill are blank in a row. */
  lacking(values: readonly Value[]): number {
    const filled = new Set(values.map(({ column }) => column));
    return this.#columns.filter((_, at) => this.#isUsual(at) && !filled.has(at)).length;
  }

  /** Whether records have more than amounts, such as a name. */
  get hasNames(): boolean {
    return this.#columns.some((values, at) => this.#isUsual(at) && values[0]?.kind !== 'amount');
  }

  /** Whether a record has had a value in this column and in no other. */
  hasLone({ column }: Value): boolean {
    return this.#loneColumns.has(column);
  }

  /** Whether many of the column's values pass a test, so that it says nothing of one more. */
  isCommon({ column }: Value, test: (value: Value) => boolean): boolean {
    const others = this.#columns[column] ?? [];
    return others.filter(test).length * 3 > others.length;
  }

  /** It has no header, and no record has a value there. */
  isOutside({ column }: Value): boolean {
    return /^col_\d+$/.test(this.#headers[column] ?? '') && this.#columns[column]?.length === 0;
  }

  /** Whether the column's values are plainly of another sort. */
  isOdd({ column, kind, text }: Value): boolean {
    const others = this.#columns[column] ?? [];
    if (others.length === 0) return false;
    const alike = others.filter((other) => other.kind === kind);
    if (alike.length === 0) {
      // Codes such as 02035 stand among numbers, and names such as 3M among words.
      if (kind === 'code') return others.every((it) => it.kind === 'date');
      if (kind !== 'text' || this.#isIdColumn(column)) return true;
      return others.every((it) => it.kind !== 'code' || it.text.includes('@'));
    }
    const digits = alike[0]?.text.length ?? 0;
    const isFixed =
      digits > 3 && this.#isIdColumn(column) && alike.every((it) => it.text.length === digits);
    return kind === 'amount' && isFixed && text.length < digits - 1;
  }

  /** Whether the value is a record's own number, code or address. */
  identifies(value: Value): boolean {
    const { column, kind, label } = value;
    if (label || this.isOdd(value) || this.isOutside(value)) return false;
    if (kind === 'amount') return this.#isIdColumn(column) || this.continuesSeries(value);
    return kind === 'code' && (this.#columns[column] ?? []).some((it) => it.kind === 'code');
  }

  continuesSeries({ cell, column }: Value): boolean {
    const last = (this.#columns[column] ?? []).slice(-2).map((it) => it.cell);
    const [a = NaN, b = NaN, c = NaN] = [...last, cell].map((it) => amountsOf(it)?.[0]);
    return b === a + 1 && c === b + 1;
  }

  /** Prose, with far more words than the column's values have. */
  isSentence({ column, text }: Value): boolean {
    const words = (it: string): number => it.split(/\s+/).length;
    const most = Math.max(0, ...(this.#columns[column] ?? []).map((it) => words(it.text)));
    // A name has small words too, but only short ones: Bank of the West.
    const isProse = / \p{Ll}+ \p{Ll}/u.test(text) && / \p{Ll}{4}| \p{Ll}+\.?$/u.test(text);
    return isProse && words(text) > most + 1 && words(text) >= 4;
  }

  #isUsual(column: number): boolean {
    const filled = this.#columns[column]?.length ?? 0;
    return filled > 0 && filled >= USUAL * this.#records;
  }

  #isIdColumn(column: number): boolean {
    const header = (this.#headers[column] ?? '').replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ');
    return ID_HEADER.test(header) && !/\b(number|no\.?) of\b/i.test(header);
  }
}

import { WIDEST } from '../dataverse/metadata/table.ts';
import { isBlank, isErrorCell, isFormatted, type Cell } from '../source/cell.ts';
import { cellText } from '../values/cell-text.ts';
import type { Conclusion } from '../values/conventions/convention.ts';
import { parseDateText } from '../values/dates/date-text.ts';
import { dateWords, type DateWords } from '../values/dates/date-words.ts';
import { blankWordIn, showsError, unwrapped } from '../values/leftovers.ts';
import { isCode, unitOf } from '../values/numbers/units.ts';
import { rangeTest, wholePart } from '../values/numbers/decimal-text.ts';
import { plainText } from '../values/plain-text.ts';
import { LONGEST, type NewKind } from './kinds.ts';
import { sighting, Trial } from './trial.ts';

const SAMPLES = 3;
/** More decimals than a column can keep, so that it shows when some would be lost. */
const ANY_DECIMAL = { type: 'decimal', ...WIDEST.decimal, precision: 30 } as const;
const ANY_TIME = { type: 'datetime', behavior: 'TimeZoneIndependent', showsTime: true } as const;
/** 007, +4930123456 and 12E3 can be read as numbers, but would not come back as they were. */
const CODE = /^(?:[+-]?0 ?\d|\+(?:\d ?){7,}$|\d+E\d+$)/i;
const fitsInteger = rangeTest(WIDEST.integer.min, WIDEST.integer.max);

/** What every cell of one column adds up to. Each `first…` is a sentence that names a cell. */
export class ColumnFacts {
  filled = 0;
  longest = 0;
  hasLineBreaks = false;
  hasDigits = false;
  readonly samples: string[] = [];
  errors = 0;
  firstError: string | undefined;

  /** The most decimal places that a number is written with. */
  decimals = 0;
  firstFraction: string | undefined;
  firstRounded: string | undefined;
  firstBeyondInteger: string | undefined;
  firstCode: string | undefined;
  firstOtherCurrency: string | undefined;

  firstTime: string | undefined;
  firstShortYear: string | undefined;
  hasOffsets = false;

  readonly text = new Trial('memo', { type: 'memo', maxLength: LONGEST.memo });
  readonly boolean = new Trial('boolean', { type: 'boolean', options: [] });
  readonly number: Trial;
  readonly date: Trial;
  readonly #words: DateWords;
  #currency: string | undefined;

  constructor(numbers: Conclusion, dates: Conclusion, locale?: string) {
    this.number = new Trial('decimal', ANY_DECIMAL, locale, numbers);
    this.date = new Trial('datetime', ANY_TIME, locale, dates);
    this.#words = dateWords(locale);
  }

  trialOf(kind: NewKind): Trial {
    if (kind === 'integer' || kind === 'decimal') return this.number;
    if (kind === 'dateonly' || kind === 'datetime') return this.date;
    return kind === 'boolean' ? this.boolean : this.text;
  }

  see(given: Cell, rowNumber: number): void {
    const cell = typeof given === 'string' ? unwrapped(given) : given;
    // A load proves NULL a blank in a number or date column, and asks about it in text.
    if (isBlank(cell) || blankWordIn(cell)) return;
    if (showsError(cell)) {
      const isFormula = isErrorCell(cell) && cell.uncalculated;
      const remark = isFormula ? 'is a formula with no saved result.' : 'is an Excel error.';
      this.errors++;
      this.firstError ??= sighting(cell, rowNumber, remark);
      return;
    }
    this.filled++;
    const text = String(this.text.see(cell, rowNumber) ?? cellText(cell));
    this.longest = Math.max(this.longest, text.length);
    this.hasLineBreaks ||= /[\r\n]/.test(text);
    this.hasDigits ||= /\d/.test(text);
    if (this.samples.length < SAMPLES && !this.samples.includes(text)) this.samples.push(text);

    this.boolean.see(cell, rowNumber);
    const digits = this.number.see(cell, rowNumber);
    if (digits !== null) this.#seeNumber(String(digits), cell, rowNumber);
    const moment = this.date.see(cell, rowNumber);
    if (moment !== null) this.#seeDate(String(moment), cell, rowNumber);
  }

  #seeNumber(digits: string, cell: Cell, rowNumber: number): void {
    const whole = wholePart(digits);
    const decimals = digits.split('.')[1]?.length ?? 0;
    this.decimals = Math.max(this.decimals, decimals);
    if (decimals > 0) this.firstFraction ??= sighting(cell, rowNumber, 'has a fraction.');
    if (decimals > WIDEST.decimal.precision) {
      this.firstRounded ??= sighting(cell, rowNumber, 'has more decimals than Dataverse keeps.');
    }
    if (!fitsInteger(whole)) {
      this.firstBeyondInteger ??= sighting(cell, rowNumber, 'is too large for a whole number.');
    }
    const { currency, percent } = unitOf(cell);
    if (currency && currency !== (this.#currency ??= currency)) {
      const remark = `is not in ${this.#currency}, as earlier rows are.`;
      this.firstOtherCurrency ??= sighting(cell, rowNumber, remark);
    }
    if (percent) this.decimals = Math.max(this.decimals, 2);
    if (isFormatted(cell) && isCode(cell)) {
      this.firstCode ??= sighting(cell, rowNumber, `would become ${digits} as a number.`);
    }
    if (typeof cell !== 'string' || cell === digits) return;

    const text = plainText(cell);
    if (CODE.test(text)) {
      this.firstCode ??= sighting(cell, rowNumber, `would become ${digits} as a number.`);
    } else if (!/\de[+-]?\d/i.test(text)) {
      // 10.00 is whole today, but whoever writes it so will have 10.50 tomorrow.
      const written = text.replace(/\D/g, '').length - whole.replace('-', '').length;
      this.decimals = Math.max(this.decimals, written);
    }
  }

  #seeDate(moment: string, cell: Cell, rowNumber: number): void {
    if (typeof cell === 'string' && !cell.includes(moment.slice(0, 4))) {
      this.firstShortYear ??= sighting(cell, rowNumber, 'has a two-digit year.');
    }
    if (!this.hasOffsets && typeof cell === 'string' && cell.length > 'yyyy-mm-dd'.length) {
      const { dmy, mdy, ymd } = parseDateText(cell, this.#words) ?? {};
      this.hasOffsets = (dmy ?? mdy ?? ymd)?.offset !== undefined;
    }
    if (this.hasOffsets || !moment.endsWith('T00:00:00Z')) {
      this.firstTime ??= sighting(cell, rowNumber, 'has a time.');
    }
  }
}

import type { ColumnType } from '../../dataverse/metadata/table.ts';
import { quote } from '../../wording.ts';
import { localeHabits } from '../conventions/locale.ts';
import {
  DECIMAL_MARKS,
  distinctMeanings,
  openFormats,
  type DecimalMark,
} from '../conventions/text-formats.ts';
import {
  accept,
  beyondColumn,
  problem,
  type FilledCellReader,
  type Problem,
  type ReadingRules,
} from '../reading-rules.ts';
import {
  EXCEL_DIGITS,
  exactDigits,
  rangeTest,
  roundDecimal,
  shownDigits,
  significantDigits,
  wholePart,
} from './decimal-text.ts';
import { parseNumberText, readsBothWays } from './number-text.ts';

export type NumberType = Extract<ColumnType, { precision: number }>;

export interface Digits {
  readonly digits: string;
  readonly caution?: string;
}

/** Excel saves a number with an exponent, and six digits, once it has more digits than this. */
const LONGEST_IN_FULL = 11;

const NOT_A_NUMBER = problem('is not a number. Fix the cell, or replace it with "valueMap".');
const PERCENTAGE = problem(
  'is a percentage, and 15% could be stored as 15 or as 0.15. Write the number that the column should hold.',
);
const UNDECIDED = problem(
  'could have a decimal mark or a thousands separator. Set "locale", such as "en-US" or "de-DE".',
);
const INEXACT = problem(
  'has more digits than a number cell holds exactly. Format the column as text and enter it again.',
);
const ZERO_FILLED = `is longer than the ${EXCEL_DIGITS} digits that Excel keeps, so its last digits may have become zeros. If so, format the column as text and enter it again.`;
const SHORTENED =
  'has an exponent, so its last digits may have been lost when the file was saved. If so, save it again with the number shown in full.';
const DOUBTFUL_POINT =
  'was read with a decimal point. If the dot separates thousands, set "locale", such as "de-DE".';
const CUT_OFF = 'is not a whole number, so its fraction was cut off.';

/** The most decimals that any record keeps in this column. */
export function mostDecimals({ precision, currencyPrecision = {} }: NumberType): number {
  return Math.max(precision, ...Object.values(currencyPrecision));
}

/** The digits of a number cell, unless it is too long for them to be known. */
export function numberCellDigits(cell: number): Digits | Problem {
  if (!Number.isFinite(cell)) return NOT_A_NUMBER;
  const digits = shownDigits(cell);
  if (Math.abs(cell) < 10 ** EXCEL_DIGITS) return { digits };
  if (significantDigits(digits) <= EXCEL_DIGITS) return { digits, caution: ZERO_FILLED };
  return Number.isSafeInteger(cell) ? { digits } : INEXACT;
}

export function numberReader(rules: ReadingRules, type: NumberType): FilledCellReader {
  const fromText = numberInterpreter(rules);
  const whole = rules.kind === 'integer' || type.type === 'integer' || type.type === 'bigint';
  const places = whole ? 0 : mostDecimals(type);
  const keepsMoreThanExcelFrom = 10 ** (EXCEL_DIGITS - places);
  const inRange = rangeTest(type.min, type.max);
  const outOfRange = beyondColumn(
    `is outside the column's range, ${type.min} to ${type.max}. Fix the cell, or widen the range in Dataverse.`,
  );

  function fromCell(cell: number): Digits | Problem {
    const read = numberCellDigits(cell);
    if ('cause' in read || Math.abs(cell) < keepsMoreThanExcelFrom) return read;
    // Binary noise follows a run of zeros or nines. Without one, the digits past Excel's are meant.
    const noisy = significantDigits(read.digits) < EXCEL_DIGITS - 1;
    return noisy ? read : { ...read, digits: exactDigits(cell) };
  }

  return (cell) => {
    if (typeof cell !== 'number' && typeof cell !== 'string') return NOT_A_NUMBER;
    const read = typeof cell === 'number' ? fromCell(cell) : fromText(cell);
    if (read === INEXACT && !inRange(String(cell))) return outOfRange;
    if ('cause' in read) return read;
    const digits = whole ? wholePart(read.digits) : roundDecimal(read.digits, places);
    if (!inRange(digits)) return outOfRange;
    const caution = whole && digits !== read.digits ? CUT_OFF : read.caution;
    return accept(type.type === 'integer' ? Number(digits) : digits, caution);
  };
}

function numberInterpreter(rules: ReadingRules): (text: string) => Digits | Problem {
  const { locale, convention } = rules;
  const habits = localeHabits(locale);
  const ways = habits?.decimalMarks ?? openFormats(DECIMAL_MARKS, convention.ways);
  const contradiction = problem(
    habits
      ? `is not a number as the locale ${quote(locale ?? '')} writes them. Fix the cell, or change "locale".`
      : 'has another decimal mark than the rest of the column. Fix the cell.',
  );

  return (text) => {
    const number = parseNumberText(text);
    if (!number) return /\d\s*%\s*$/.test(text) ? PERCENTAGE : NOT_A_NUMBER;
    const [digits, other] = distinctMeanings<DecimalMark, string>(number, ways);
    if (digits === undefined) return contradiction;
    if (other !== undefined) return UNDECIDED;
    if (readsBothWays(number)) {
      // French groups with spaces, so there 1.234 is a foreign decimal as likely as a thousand.
      const grouped = text.includes(ways[0] === 'point' ? ',' : '.');
      if (grouped && habits?.groupsWithMark === false) return contradiction;
      if (convention.doubtful && !habits) return { digits, caution: DOUBTFUL_POINT };
    }
    if (number.exponent && digits.endsWith('0') && digits.length > LONGEST_IN_FULL) {
      return { digits, caution: SHORTENED };
    }
    return { digits };
  };
}

import { unwrapped } from '../values/leftovers.ts';
import { type Cell, isBlank, isErrorCell, isFormatted } from './cell.ts';

/** What a cell looks like, as far as that tells a header or a footer from a record. */
export type CellKind = 'blank' | 'amount' | 'date' | 'code' | 'text';

const AMOUNT = /^([A-Z]{3} )?[\s\p{Sc}(+-]*(?!0\d)\d[\d\s.,']*[\s\p{Sc}%)-]*( [A-Z]{3}| kr\.?)?$/u;
const DURATION = /^(\d+):([0-5]\d)(?::([0-5]\d))?$/;
const DATE = /^\d{1,4}([-/.])\d{1,2}\1(\d{4}|\d\d?)(?!\d)/;
/** An email address, a telephone number, or one word with a digit in it. */
const CODE = /^(\S*[\d@]\S*|[\s+(]*\d[\d\s()./+-]*)$/;
const LONGEST_CODE = 100;

export function kindOf(cell: Cell): CellKind {
  if (isBlank(cell)) return 'blank';
  if (cell instanceof Date) return 'date';
  if (typeof cell === 'boolean') return 'text';
  // An error stands where a formula's number would.
  if (typeof cell !== 'string') return 'amount';
  if (cell.length > LONGEST_CODE) return 'text';
  const text = bareText(cell);
  if (DATE.test(text)) return 'date';
  if (AMOUNT.test(text) || DURATION.test(text)) return 'amount';
  return CODE.test(text) ? 'code' : 'text';
}

/** What a cell says, without the spaces around it. */
export function bareText(cell: Cell): string {
  if (typeof cell === 'string') return unwrapped(cell.trim());
  if (cell instanceof Date) return cell.toJSON();
  if (isFormatted(cell)) return cell.shown;
  return isErrorCell(cell) ? cell.error : String(cell ?? '');
}

/** A cell's amount with a decimal point and with a decimal comma, since neither is known here. */
export function amountsOf(cell: Cell): readonly [number, number] | undefined {
  const value = isFormatted(cell) ? cell.number : cell;
  if (typeof value === 'number') return [value, value];
  if (typeof value !== 'string' || kindOf(value) !== 'amount') return undefined;
  const [, hours, minutes, seconds = 0] = DURATION.exec(bareText(value)) ?? [];
  if (hours !== undefined) {
    const inMinutes = Number(hours) * 60 + Number(minutes) + Number(seconds) / 60;
    return [inMinutes, inMinutes];
  }
  const sign = /[(-]/.test(value) ? -1 : 1;
  const digits = value.replace(/[^\d.,]|\.$/g, '');
  return [
    sign * Number(digits.replaceAll(',', '')) || 0,
    sign * Number(digits.replaceAll('.', '').replace(',', '.')) || 0,
  ];
}

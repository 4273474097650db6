// What a cell says that its number is counted in.
import { isFormatted, type Cell, type FormattedNumber } from '../../source/cell.ts';
import { unwrapped } from '../leftovers.ts';
import { takeCurrency } from './currency.ts';
import { parseNumberText, type WrittenNumber } from './number-text.ts';

type Unit = Pick<WrittenNumber, 'currency' | 'percent'>;

/** Too like a code's letters to count in text, but clear beside an amount in a format. */
const FORMAT_SIGNS: ReadonlyMap<string, string> = new Map(
  Object.entries({ R: 'R', р: 'руб', Euro: '€', Euros: '€', Dollar: '$', Dollars: '$' }),
);
const NO_UNIT: Unit = {};
/** A workbook has few formats. */
const unitsOfFormats = new Map<string, Unit>();

export function unitOf(cell: Cell): Unit {
  if (typeof cell === 'string') {
    return (/[^\d.,-]/.test(cell) && parseNumberText(unwrapped(cell))) || NO_UNIT;
  }
  if (!isFormatted(cell)) return NO_UNIT;
  const unit = unitsOfFormats.get(cell.format) ?? unitOfFormat(cell.format);
  unitsOfFormats.set(cell.format, unit);
  return unit;
}

/** Whether a format makes its number something other than an amount: a code, or a duration. */
export function isCode(cell: FormattedNumber): boolean {
  const { currency, percent } = unitOf(cell);
  if (cell.time !== undefined) return true;
  // A unit after an amount, as in `5 kg`, leaves it an amount.
  const isAmount = /^[-(]?(0|[1-9][\d,]*)(\.\d+)?\D*$/.exec(cell.shown);
  return !currency && !percent && !isAmount;
}

function unitOfFormat(code: string): Unit {
  // A quoted % is only shown, and does not scale the number.
  const percent = code.replace(/"[^"]*"|[\\_*].|\[[^\]]*\]/g, '').includes('%');
  const [literals = ''] = code
    .replace(/\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]|General/gi, '$1')
    .split(';');
  const { currency, rest } = takeCurrency(literals);
  // In a longer word, such as "Franchise", the letters are no sign.
  if (currency && !/\p{L}{2}/u.test(rest)) return { percent, currency };
  const word = /#,##0|0\.0/.test(literals) ? literals.replace(/\P{L}/gu, '') : '';
  return { percent, currency: /\[\$([^\]-]+)/.exec(code)?.[1] ?? FORMAT_SIGNS.get(word) };
}

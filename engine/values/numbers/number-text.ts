import { Decimal } from 'decimal.js';
import type { DecimalMark, Meanings } from '../conventions/text-formats.ts';
import { plainText } from '../plain-text.ts';
import { takeCurrency } from './currency.ts';
import { decimalText } from './decimal-text.ts';

/** A number's digits under each decimal mark that can read it. */
export interface WrittenNumber extends Meanings<DecimalMark, string> {
  /** Its currency's code or sign. */
  readonly currency?: string | undefined;
  readonly percent?: boolean;
  readonly exponent?: boolean;
}

const LONGEST = 200;
const WHOLE = /^(?:-?[1-9]\d*|0)$/;
const BARE = /^\d[\d.,]*\d$/;
// The dot in "Rs.500" ends the abbreviation, so a leading mark must not follow a letter.
const PARTS = /^(\D*?)((?:(?<!\p{L})[.,])?\d(?:[\d.,' ]*\d)?)(?:[eE]([+-]?\d{1,3}))?(\D*)$/u;
const WITH_POINT =
  /^(\d*|[1-9]\d{0,2}([, '])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/;
const WITH_COMMA = /^(\d*|[1-9]\d{0,2}([. '])\d{3}(?:\2\d{3})*)(?:,(\d+))?$/;
const MANTISSA = /^(\d*)(?:([.,])(\d+))?$/;
/** In "120,-" the dash stands for no cents, and is not a minus. */
const NO_CENTS = /^([.,])[-—]{1,2}/;

/** Whether the number, shown as #, is negative with these signs around it. */
const NEGATIVE = new Map([
  ['#', false],
  ['#.', false],
  ['+#', false],
  ['#+', false],
  ['-#', true],
  ['#-', true],
  ['(#)', true],
]);

/** Reads a number that is written as text; `undefined` if it is none, whatever the decimal mark. */
export function parseNumberText(written: string): WrittenNumber | undefined {
  if (written.length > LONGEST) return undefined;
  if (WHOLE.test(written)) return { point: written, comma: written };
  if (BARE.test(written)) return readDigits(false, written);

  const parts = PARTS.exec(plainText(written));
  if (!parts) return undefined;
  const [, before = '', digits = '', exponent, after = ''] = parts;
  const noCents = NO_CENTS.exec(after);
  const around = `${before}#${after.slice(noCents?.[0].length ?? 0)}`;
  const { currency, rest } = takeCurrency(around);
  const signs = currency === undefined ? rest.replace(/# ?%|^%#/, '#') : rest;
  const negative = NEGATIVE.get(signs.replaceAll(' ', ''));
  if (negative === undefined) return undefined;
  const number =
    exponent === undefined
      ? readDigits(negative, noCents ? `${digits}${noCents[1]}0` : digits)
      : readScientific(negative, digits, exponent);
  return number && { ...number, currency, percent: signs !== rest };
}

function readDigits(negative: boolean, digits: string): WrittenNumber | undefined {
  const point = joinGroups(negative, WITH_POINT.exec(digits));
  const comma = joinGroups(negative, WITH_COMMA.exec(digits));
  return point === undefined && comma === undefined ? undefined : { point, comma };
}

function joinGroups(negative: boolean, match: RegExpExecArray | null): string | undefined {
  return match ? decimalText(negative, (match[1] ?? '').replace(/\D/g, ''), match[3]) : undefined;
}

/** Nobody groups the digits before an exponent, so a mark there is the decimal mark. */
function readScientific(
  negative: boolean,
  mantissa: string,
  exponent: string,
): WrittenNumber | undefined {
  const match = MANTISSA.exec(mantissa);
  if (!match) return undefined;
  const [, whole = '', mark, fraction] = match;
  const digits = new Decimal(`${decimalText(negative, whole, fraction)}e${exponent}`).toFixed();
  return {
    point: mark === ',' ? undefined : digits,
    comma: mark === '.' ? undefined : digits,
    exponent: true,
  };
}

/** Whether the text's only mark could be the decimal mark or could group thousands. */
export function readsBothWays({ point, comma }: WrittenNumber): boolean {
  return point !== undefined && comma !== undefined && point !== comma;
}

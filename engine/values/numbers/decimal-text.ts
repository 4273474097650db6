// Arithmetic on numbers written as plain digits, the form in which none of them is lost.
import { Decimal } from 'decimal.js';

/** Excel keeps and shows this many digits of a number. */
export const EXCEL_DIGITS = 15;

/** Joins the parts, without the zeros that say nothing. */
export function decimalText(negative: boolean, whole: string, fraction = ''): string {
  let start = 0;
  while (whole[start] === '0') start++;
  let end = fraction.length;
  while (fraction[end - 1] === '0') end--;
  const digits = (whole.slice(start) || '0') + (end > 0 ? `.${fraction.slice(0, end)}` : '');
  return negative && digits !== '0' ? `-${digits}` : digits;
}

/** The shortest digits that give this number back, with no exponent. */
export function exactDigits(number: number): string {
  const text = String(number);
  return text.includes('e') ? new Decimal(text).toFixed() : text;
}

/** The digits that Excel shows, so that the sum of 0.1 and 0.2 is 0.3. */
export function shownDigits(number: number): string {
  const text = exactDigits(number);
  if (text.length <= EXCEL_DIGITS || Number.isInteger(number)) return text;
  return exactDigits(Number(number.toPrecision(EXCEL_DIGITS)));
}

/** How many digits lie between the first and the last that are not zero. */
export function significantDigits(text: string): number {
  return text.replace(/\D/g, '').replace(/^0+|0+$/g, '').length;
}

/** Rounds half away from zero, as SQL Server does. */
export function roundDecimal(text: string, places: number): string {
  const point = text.indexOf('.');
  if (point < 0 || text.length - point - 1 <= places) return text;
  return new Decimal(text).toDecimalPlaces(places, Decimal.ROUND_HALF_UP).toFixed();
}

/** Drops the fraction, towards zero. */
export function wholePart(text: string): string {
  const point = text.indexOf('.');
  const whole = point < 0 ? text : text.slice(0, point);
  return whole === '-0' ? '0' : whole;
}

/** A test for `min <= text <= max`. */
export function rangeTest(min: string, max: string): (text: string) => boolean {
  const [low, high] = [Number(min), Number(max)];
  return (text) => {
    const near = Number(text);
    // Floating point keeps order, so it can only be wrong about a number that lands on a limit.
    if (near !== low && near !== high) return near > low && near < high;
    if (text === min || text === max) return true;
    const exact = new Decimal(text);
    return exact.gte(min) && exact.lte(max);
  };
}

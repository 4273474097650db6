// The text that a sheet stores a number as.
import type { Cell } from '../cell.ts';
import { detach } from './office-strings.ts';

const DECIMAL = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i;
const MOST_SMALL_DIGITS = 9;
const ZERO = 48;

/** Most cells hold one, as a value or as the index of their text, and `Number` is slow on them. */
export function smallWholeNumber(text: string): number | undefined {
  if (text.length > MOST_SMALL_DIGITS) return undefined;
  let number = 0;
  for (let at = 0; at < text.length; at++) {
    const digit = text.charCodeAt(at) - ZERO;
    if (digit < 0 || digit > 9) return undefined;
    number = number * 10 + digit;
  }
  return text === '' ? undefined : number;
}

/** A number, or else what the cell holds in its place. */
export function parseNumber(text: string): Cell {
  if (!DECIMAL.test(text)) {
    if (/^[-+]?(nan|inf(inity)?)$/i.test(text)) return { error: '#NUM!' };
    return text.trim() === '' ? null : detach(text);
  }
  const number = parseFloat(text);
  if (!Number.isFinite(number)) return { error: '#NUM!' };
  if (Math.abs(number) > Number.MAX_SAFE_INTEGER && /^-?\d+$/.test(text)) {
    // Other writers store 64-bit ids in full, and as a number they would lose digits.
    if (String(number) !== text && BigInt(number) !== BigInt(text)) return detach(text);
  }
  return number;
}

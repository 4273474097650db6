import type { DesignedColumn } from './design.ts';
import { namesIdentifier, namesSharedCode } from './header-words.ts';
import { wordsOf } from './names.ts';

const PHONE_NUMBER = /^(\+\d|\(\d{2,5}\))[\d ()./-]{6,}$/;
/** A "Contact number" may number the contacts, but not with this many digits. */
const MAYBE_DIALLED = /\b(contact|home|work|office|business|emergency) (number|no|nr)$/;
const LONG_NUMBER = /^(\d[ ./-]?){9,}$/;
/** American with its four further digits, Canadian, British and Japanese; an American phone. */
const ADDRESS_SHAPES = [
  /^\d{5}-\d{4}$/,
  /^[A-Z]\d[A-Z]\d[A-Z]\d$/,
  /^[A-Z]{1,2}\d[A-Z\d]?\d[A-Z]{2}$/,
  /^〒\d{3}-\d{4}$/,
  /^[2-9]\d\d[.-]\d{3}[.-]\d{4}$/,
];

/**
 * An amount, a name or a postal code may be unique by chance. As a key it would have tomorrow's
 * rows overwrite today's records.
 */
export function suggestKey(unique: readonly DesignedColumn[]): DesignedColumn[] {
  const found = unique
    .filter(({ kind }) => kind === 'string' || kind === 'integer')
    .filter((column) => !namesSharedCode(column.header) && !holdsPhoneNumbers(column))
    .find((column) => namesIdentifier(column.header) || leadsAsCode(column));
  return found ? [found] : [];
}

function allAre({ facts }: DesignedColumn, shape: RegExp): boolean {
  return facts.samples.every((text) => shape.test(text));
}

function holdsPhoneNumbers(column: DesignedColumn): boolean {
  if (allAre(column, PHONE_NUMBER)) return true;
  return MAYBE_DIALLED.test(wordsOf(column.header)) && allAre(column, LONG_NUMBER);
}

function leadsAsCode(column: DesignedColumn): boolean {
  if (column.position !== 0 || column.kind !== 'string') return false;
  return allAre(column, /^\S*\d\S*$/) && !ADDRESS_SHAPES.some((shape) => allAre(column, shape));
}

// Values on their way to Dataverse and back.
import { Decimal } from 'decimal.js';
import { LosslessNumber } from 'lossless-json';
import type { Column, Option } from '../dataverse/metadata/table.ts';
import type { Cell } from '../source/cell.ts';
import { isoInstant } from './dates/written-date.ts';
import {
  EXCEL_DIGITS,
  exactDigits,
  roundDecimal,
  significantDigits,
} from './numbers/decimal-text.ts';
import { mostDecimals } from './numbers/number-reader.ts';
import type { Value } from './value.ts';

/** Excel shows no day before 1900, and is a day out until the leap day that it invents. */
export const FIRST_EXCEL_DAY = '1900-03-01';
const TO_THE_SECOND = 'yyyy-MM-ddTHH:mm:ss'.length;

/** The value in one property of a Web API record. */
export function storedValue(column: Column, scalar: unknown): Value {
  if (typeof scalar !== 'string' && typeof scalar !== 'number' && typeof scalar !== 'boolean') {
    return null;
  }
  const text = typeof scalar === 'number' ? exactDigits(scalar) : String(scalar);
  if (text === '') return null;
  switch (column.type) {
    case 'integer':
    case 'choice':
    case 'state':
    case 'status':
      return Number(scalar);
    case 'bigint':
    case 'decimal':
    case 'double':
    case 'money':
      return typeof scalar === 'number' ? text : new Decimal(text).toFixed();
    case 'boolean':
      return text === 'true' || text === '1';
    case 'multichoice':
      return [...new Set(text.split(',').map(Number))].sort((a, b) => a - b).join(',');
    case 'datetime':
      if (column.behavior === 'DateOnly') return text.slice(0, 10);
      // Date.parse would read a time with no offset in the machine's zone.
      return isoInstant(Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text));
    case 'lookup':
    case 'uniqueidentifier':
      return text.toLowerCase();
    default:
      return text;
  }
}

/** What goes into a request body that is written with lossless-json's `stringify`. */
export function wireValue(column: Column, value: Value): unknown {
  if (typeof value !== 'string' || !('precision' in column)) return value;
  const number = Number(value);
  return String(number) === value ? number : new LosslessNumber(value);
}

/** Whether writing `ours` would leave the column as it is. */
export function sameValue(
  column: Column,
  ours: Value,
  stored: Value,
  currencyId?: string,
): boolean {
  if (ours === stored) return true;
  if (typeof ours !== 'string' || typeof stored !== 'string') return false;
  if (column.type === 'datetime') {
    return ours.slice(0, TO_THE_SECOND) === stored.slice(0, TO_THE_SECOND);
  }
  if (!('precision' in column)) return false;
  const places = column.currencyPrecision?.[currencyId ?? ''] ?? mostDecimals(column);
  return roundDecimal(ours, places) === roundDecimal(stored, places);
}

/** The value as a person would want to see it in a workbook or a grid. */
export function displayValue(column: Column, value: Value): Cell {
  if (value === null) return null;
  const text = String(value);
  switch (column.type) {
    case 'bigint':
    case 'decimal':
    case 'double':
    case 'money':
      return significantDigits(text) <= EXCEL_DIGITS ? Number(text) : text;
    case 'boolean':
    case 'choice':
    case 'state':
    case 'status':
      return label(column.options, Number(value)) ?? value;
    case 'multichoice':
      return text
        .split(',')
        .map((part) => label(column.options, Number(part)) ?? part)
        .join('; ');
    case 'datetime':
      // A date cell has no zone, so an instant in one would pass for local time.
      if (column.behavior === 'UserLocal') return text.replace('T', ' ').replace('Z', ' UTC');
      return text < FIRST_EXCEL_DAY ? text.replace('T', ' ').replace('Z', '') : new Date(text);
    default:
      return value;
  }
}

function label(options: readonly Option[], value: number): string | undefined {
  return options.find((option) => option.value === value)?.labels[0];
}

// Rows that are given as JSON objects, in place of a file.
import { distance } from 'fastest-levenshtein';
import { Refusal } from '../refusal.ts';
import { EXCEL_DIGITS, exactDigits, significantDigits } from '../values/numbers/decimal-text.ts';
import { listFaults, quote } from '../wording.ts';
import { inOneBlock } from './blocks.ts';
import { isBlank, isOmitted, OMITTED, type Cell } from './cell.ts';
import { headerKey } from './headers.ts';
import type { Source, SourceFile, SourceRow } from './source.ts';

export type JsonValue = string | number | boolean | null;
/** `undefined` leaves a column alone, as a missing key does. */
export type JsonRow = Readonly<Record<string, JsonValue | undefined>>;

const MOST_FAULTS = 10;
const LONGEST_SHORT_KEY = 7;

/**
 * Each key is a header, and rows are numbered from 1. `null` is a blank cell, and a key that a row
 * lacks leaves its column alone.
 *
 * @param createsRecords A header that no row has would then be missing from every new record.
 */
export function jsonRowsFile(
  name: string,
  rows: readonly JsonRow[],
  createsRecords: boolean,
): SourceFile {
  function open(expected: readonly string[]): Source {
    const keys = keysOf(rows);
    const unread = unreadKeys(rows, expected);
    const faults = rows.flatMap((row, at) =>
      [...longNumbers(row), ...misspeltKeys(row, unread, expected)].map(
        (fault) => `Row ${at + 1}: ${fault}`,
      ),
    );
    if (faults.length > 0) {
      throw new Refusal(
        'SOURCE',
        listFaults(`${name} cannot be read`, faults.slice(0, MOST_FAULTS)),
      );
    }
    // Where a key is left over, it may be the one that the mapping wants under another name.
    const inNoRow = createsRecords && unread.length > 0 ? [] : absentHeaders(expected, keys);
    // Sorted, so that the same rows have the same fingerprint whatever the order of their keys.
    const headers = [...keys, ...inNoRow].sort();
    const kept: SourceRow[] = [];
    for (const [at, row] of rows.entries()) {
      const cells = headers.map((key) => (Object.hasOwn(row, key) ? cellOf(row[key]) : OMITTED));
      if (cells.every((cell) => isOmitted(cell) || isBlank(cell))) continue;
      kept.push({ index: kept.length, number: at + 1, cells });
    }
    return { name, layout: {}, headers, rows: () => inOneBlock(kept) };
  }
  return {
    tables: [],
    sheets: [],
    open: ({ expectedHeaders }) => Promise.resolve(expectedHeaders ?? keysOf(rows)).then(open),
  };
}

/** The keys that a mapping with these headers does not read. */
export function unreadKeys(rows: readonly JsonRow[], expected: readonly string[]): string[] {
  const keys = keysOf(rows);
  // Beside the exact spelling, another one is not read.
  const loosely = new Set(expected.filter((it) => !keys.includes(it)).map(headerKey));
  return keys.filter((key) => !expected.includes(key) && !loosely.has(headerKey(key)));
}

function keysOf(rows: readonly JsonRow[]): string[] {
  return [...new Set(rows.flatMap((row) => Object.keys(row)))];
}

function absentHeaders(expected: readonly string[], keys: readonly string[]): string[] {
  const given = new Set(keys.map(headerKey));
  return expected.filter((header) => !given.has(headerKey(header)));
}

/** A long whole number is exact here, and as a number cell would be suspected of Excel's damage. */
function cellOf(value: JsonValue | undefined): Cell {
  if (value === undefined) return OMITTED;
  return typeof value === 'number' && Math.abs(value) >= 10 ** EXCEL_DIGITS ? String(value) : value;
}

/** Whether a JSON parser is sure to have kept every digit that was written. */
export function isExactInJson(number: number): boolean {
  if (Math.abs(number) > Number.MAX_SAFE_INTEGER) return false;
  return Number.isInteger(number) || significantDigits(exactDigits(number)) <= EXCEL_DIGITS;
}

function longNumbers(row: JsonRow): string[] {
  return Object.entries(row).flatMap(([key, value]) =>
    typeof value !== 'number' || isExactInJson(value)
      ? []
      : `${quote(key)} has more than ${EXCEL_DIGITS} digits, which a JSON number does not keep. Give all of its digits as text, in quotes, or round it.`,
  );
}

/** Such a row would be loaded without its value. */
function misspeltKeys(
  row: JsonRow,
  unread: readonly string[],
  expected: readonly string[],
): string[] {
  return unread
    .filter((key) => Object.hasOwn(row, key))
    .flatMap((key) => {
      const meant = expected.find((it) => !Object.hasOwn(row, it) && isNear(key, it));
      return meant === undefined
        ? []
        : `the mapping does not read ${quote(key)}, which looks like ${quote(meant)}. Correct the key, or leave it out.`;
    });
}

function isNear(key: string, header: string): boolean {
  const [written, wanted] = [headerKey(key), headerKey(header)];
  const swapsLetters = [...written].sort().join() === [...wanted].sort().join();
  return distance(written, wanted) <= (swapsLetters || wanted.length > LONGEST_SHORT_KEY ? 2 : 1);
}

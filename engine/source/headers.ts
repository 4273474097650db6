import { groupBy } from '../collections.ts';
import { unwrapped } from '../values/leftovers.ts';
import { type Cell, isBlank, isErrorCell, storedCell } from './cell.ts';

export type HeaderMatch =
  { kind: 'found'; index: number } | { kind: 'missing' } | { kind: 'repeated'; indexes: number[] };

/** The header that is exactly `wanted`, else the one that differs only in how it was typed. */
export function findHeader(headers: readonly string[], wanted: string): HeaderMatch {
  const where = (matches: (header: string) => boolean): number[] =>
    headers.flatMap((header, index) => (matches(header) ? [index] : []));

  let indexes = where((header) => header === wanted);
  if (indexes.length === 0) {
    const key = headerKey(wanted);
    indexes = where((header) => headerKey(header) === key);
  }
  if (indexes.length === 0) indexes = numbered(headers, wanted);
  const [index] = indexes;
  if (index === undefined) return { kind: 'missing' };
  return indexes.length === 1 ? { kind: 'found', index } : { kind: 'repeated', indexes };
}

/** `Phone (2)` is the second of several headers `Phone`. */
function numbered(headers: readonly string[], wanted: string): number[] {
  const [, header, number] = /^(.+) \((0*[1-9]\d*)\)$/s.exec(wanted) ?? [];
  const match = header === undefined ? undefined : findHeader(headers, header);
  return match?.kind === 'repeated' ? match.indexes.slice(Number(number) - 1, Number(number)) : [];
}

/** What a mapping calls each column: its header, with its number if several are equal. */
export function columnNames(headers: readonly string[]): string[] {
  const equal = groupBy([...headers.keys()], (index) => headers[index]);
  const keys = new Set(headers.map(headerKey));
  return headers.map((header, index) => {
    const indexes = equal.get(header) ?? [];
    if (indexes.length === 1) return header;
    let number = String(indexes.indexOf(index) + 1);
    // Another column may really be headed `Phone (2)`.
    while (keys.has(headerKey(`${header} (${number})`))) number = `0${number}`;
    return `${header} (${number})`;
  });
}

/** Equal for headers that differ in case, spacing, invisible characters or Unicode form. */
export function headerKey(header: string): string {
  return (
    unwrapped(header)
      // A date cell's header is also known by its day alone.
      .replace(/T00:00:00\.000Z$/, '')
      .normalize('NFKC')
      .replace(/[\s\p{Cf}]/gu, '')
      // By way of upper case, so that "ß" meets "SS".
      .toUpperCase()
      .toLowerCase()
      .normalize('NFC')
  );
}

/** The name that a header cell gives its column, which counts from 1. */
export function headerText(given: Cell, column: number): string {
  const cell = storedCell(given);
  if (isBlank(cell)) return `col_${column}`;
  if (cell instanceof Date) return cell.toISOString();
  return isErrorCell(cell) ? cell.error : unwrapped(String(cell));
}

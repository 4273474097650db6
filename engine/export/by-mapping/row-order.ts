// A row as one text that sorts as its key does, on any machine and in any server's order.
import type { Column } from '../../dataverse/metadata/table.ts';
import { looseToken } from '../../dataverse/records/key.ts';
import type { Cell } from '../../source/cell.ts';
import type { Value } from '../../values/value.ts';

/** No alternate key is longer. Rows that agree this far are ordered by their cells. */
const LONGEST_PART = 450;
const DECIMALS = 10;
/** Above any number that Dataverse holds, once its decimal point is dropped. */
const SHIFT = 10n ** 30n;
/** Sorts before any character of a value, and JSON never holds it bare. */
const END = '\0';

/** Text ignores case and accents, numbers go by size, and an empty value comes first. */
export function sortPart(column: Column, value: Value): string {
  if (value === null) return END;
  if (!('precision' in column) && typeof value !== 'number') {
    return looseToken([String(value).slice(0, LONGEST_PART)]) + END;
  }
  const [whole = '', fraction = ''] = String(value).split('.');
  const scaled = BigInt(whole + fraction.slice(0, DECIMALS).padEnd(DECIMALS, '0'));
  return String(2n * SHIFT + scaled) + END;
}

export function toLine(parts: readonly string[], cells: readonly Cell[]): string {
  const plain = cells.map((cell) => (cell instanceof Date ? [cell.getTime()] : cell));
  return [...parts, END, JSON.stringify(plain)].join('');
}

export function cellsIn(line: string): Cell[] {
  const plain = JSON.parse(line.slice(line.lastIndexOf(END) + 1)) as (Cell | [number])[];
  return plain.map((cell) => (Array.isArray(cell) ? new Date(cell[0]) : cell));
}

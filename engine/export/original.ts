// What a row was exported with. It is kept in a hidden cell of that row, and so survives sorting,
// copying and deleting.
import { Refusal } from '../refusal.ts';
import type { Column } from '../dataverse/metadata/table.ts';
import { isReference, plainValue, type Field } from '../dataverse/records/record.ts';
import { shortHash } from '../journal/run-index.ts';
import { isBlank, storedCell, LONGEST_CELL, type Cell } from '../source/cell.ts';
import { fromSerial, toSerial } from '../source/workbook/date-cells.ts';
import { cellText } from '../values/cell-text.ts';
import { DAY, SECOND } from '../values/dates/written-date.ts';
import { sameValue } from '../values/stored.ts';
import { withPlainBreaks } from './export-cell.ts';

/** One cell as it was handed out, and the value behind it. */
export interface OriginalCell {
  /** `null` for a long one. */
  readonly field: Field;
  /** As `comparable` gives it. Only the start of a long one. */
  readonly text: string;
  /** Stands for a value that is too long to keep. */
  readonly long?: { readonly length: number; readonly text: string; readonly field: string };
}

export interface Original {
  /** Differs each time that records are handed out, so that an earlier load of the row is known. */
  readonly stamp: string;
  readonly id: string;
  /** By logical name. */
  readonly cells: Readonly<Record<string, OriginalCell>>;
}

type Packed =
  | string
  | number
  | boolean
  | readonly [value: string | number | boolean | null, text: string, table?: string]
  | (Required<OriginalCell>['long'] & { readonly start: string });

const FORMAT_VERSION = 1;
/** Find and Replace reaches hidden columns, and nobody looks for Braille patterns. */
const BRAILLE = 0x2800;
const CHECKSUM_LENGTH = 8;
/** The characters that are kept of one value: as a rule, and in a row that would not fit a cell. */
const MOST_KEPT = [4000, 200, 0] as const;
export const EMPTY_ORIGINAL: OriginalCell = { field: null, text: '' };

const [toUtf8, fromUtf8, fromUtf16] = [
  new TextEncoder(),
  new TextDecoder(),
  new TextDecoder('utf-16le'),
];

/** A cell as text that is the same whichever program has saved it. */
export function comparable(given: Cell): string {
  const cell = storedCell(given);
  // A time is an inexact fraction of a day in a workbook.
  if (cell instanceof Date) return cellText(new Date(Math.round(+cell / SECOND) * SECOND));
  if (isBlank(cell)) return '';
  if (typeof cell !== 'string') return cellText(cell);
  // LibreOffice saves text that looks like an escape within an escape as the inner one.
  return withPlainBreaks(cell.includes('_x005F_') ? cell.replace(/_(x005F_)+/g, '_') : cell);
}

export function originalOf(field: Field, cell: Cell): OriginalCell {
  return field === null && cell === null ? EMPTY_ORIGINAL : { field, text: comparable(cell) };
}

/** Whether nobody has edited the cell. */
export function isAsOriginal(cell: Cell, { text, long }: OriginalCell): boolean {
  if (long) return hash(comparable(cell)) === long.text;
  return comparable(cell) === text || isReformatted(storedCell(cell), text);
}

/** A date is a number with a format, which clearing formats or pasting values can take or give. */
function isReformatted(cell: Cell, text: string): boolean {
  if (typeof cell === 'number') return comparable(fromSerial(cell, 'date', false)) === text;
  if (!(cell instanceof Date) || text === '') return false;
  return Math.abs(toSerial(cell).serial - Number(text)) * DAY < 1;
}

/** Whether a record's value is still the one that was handed out. */
export function isOriginalValue(column: Column, value: Field, original: OriginalCell): boolean {
  if (original.long) return hash(String(plainValue(value))) === original.long.field;
  return sameValue(column, plainValue(value), plainValue(original.field));
}

/** Writes and reads the hidden cells of an export with these columns. */
export class OriginalFormat {
  readonly #names: readonly string[];
  /** Part of each checksum, so that a cell is never read under other columns than its own. */
  readonly #layout: string;

  constructor(names: Iterable<string>) {
    this.#names = [...names].sort();
    this.#layout = hash(this.#names.join());
  }

  encode({ stamp, id, cells }: Original): string {
    for (const most of MOST_KEPT) {
      const packed = this.#names.map((name) => pack(cells[name] ?? EMPTY_ORIGINAL, most));
      const json = JSON.stringify([FORMAT_VERSION, stamp, id, ...packed]);
      const bytes = toUtf8.encode(this.#checksum(json) + json);
      if (bytes.length > LONGEST_CELL) continue;
      const codes = new Uint16Array(bytes);
      for (let at = 0; at < codes.length; at++) codes[at] = BRAILLE + (bytes[at] as number);
      return fromUtf16.decode(codes);
    }
    throw new Refusal(
      'USAGE',
      `The record ${id} has too many values to load back from one row. Export fewer columns.`,
    );
  }

  /** `undefined` for a cell that is damaged, of a later version, or of an export with other columns. */
  decode(cell: Cell): Original | undefined {
    if (typeof cell !== 'string') return undefined;
    const bytes = new Uint8Array(cell.length);
    for (let at = 0; at < cell.length; at++) bytes[at] = cell.charCodeAt(at) - BRAILLE;
    const text = fromUtf8.decode(bytes);
    const json = text.slice(CHECKSUM_LENGTH);
    if (!text.startsWith(this.#checksum(json))) return undefined;
    const [version, stamp, id, ...packed] = JSON.parse(json) as [
      number,
      string,
      string,
      ...Packed[],
    ];
    if (version !== FORMAT_VERSION) return undefined;
    const cells: Record<string, OriginalCell> = {};
    this.#names.forEach((name, at) => (cells[name] = unpack(packed[at] ?? '')));
    return { stamp, id, cells };
  }

  #checksum(json: string): string {
    return hash(this.#layout + json).slice(0, CHECKSUM_LENGTH);
  }
}

function pack({ field, text, long }: OriginalCell, most: number): Packed {
  if (long) return { ...long, start: text.slice(0, most) };
  const value = plainValue(field);
  // Hashes take more room than a short value does.
  if (Math.max(text.length, String(value).length) > Math.max(most, 64)) {
    const { length } = String(value);
    return { length, text: hash(text), field: hash(String(value)), start: text.slice(0, most) };
  }
  if (isReference(field)) return [value, text, field.table ?? ''];
  return comparable(value) === text ? (value ?? '') : [value, text];
}

function unpack(packed: Packed): OriginalCell {
  if (packed === '') return EMPTY_ORIGINAL;
  if (typeof packed !== 'object') return { field: packed, text: comparable(packed) };
  if ('start' in packed) {
    const { start, ...long } = packed;
    return { field: null, text: start, long };
  }
  const [value, text, table] = packed;
  if (table === undefined) return { field: value, text };
  return { field: { id: String(value), table: table || undefined, name: text }, text };
}

function hash(text: string): string {
  return shortHash([text]);
}

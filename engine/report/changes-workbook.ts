import type { Layout } from '../changes/layout.ts';
import { Overflow } from '../changes/overflow.ts';
import { packRows, unpackRows } from '../changes/packed-rows.ts';
import { visitAll } from '../event-loop.ts';
import type { Cell } from '../source/cell.ts';
import { writeWorkbook } from '../source/workbook/workbook-writer.ts';
import { SHEET_LIMITS, type SheetToWrite } from '../source/workbook/writing/sheet-to-write.ts';
import { inBlocks } from '../size.ts';
import { CHANGE_SHEETS, UPDATES, type ChangeSheet } from './change-sheets.ts';
import type { ReviewLine } from './review-lines.ts';

/** Excel takes 31 characters for a sheet's name, and the longest of ours has 18. */
const LONGEST_PREFIX = 10;
/** Lines that have no row come after those that do. */
const AFTER_ROWS = 2 ** 29;
const ROWS_PER_BLOCK = 200;

type Lines = AsyncIterable<readonly ReviewLine[]> | Iterable<readonly ReviewLine[]>;

/** Changes as a workbook of old and new values. Each step of a plan has sheets of its own. */
export class ChangesWorkbook {
  readonly #overflow = new Overflow({ all: true });
  readonly #sheets: GatheredSheet[] = [];
  readonly #rowsPerSheet: number;
  #loads = 0;

  constructor(rowsPerSheet = SHEET_LIMITS.rows - 1) {
    this.#rowsPerSheet = rowsPerSheet;
  }

  /** The lines may come in any order. A row's later line takes the place of its earlier one. */
  async add(layout: Layout, blocks: Lines, step?: string): Promise<void> {
    const name = `${++this.#loads} ${step?.replace(/[^\p{L}\p{N} _-]/gu, '_')}`;
    const prefix = step === undefined ? '' : `${name.slice(0, LONGEST_PREFIX)} `;
    const sheets = CHANGE_SHEETS.map((it) => new GatheredSheet(it, prefix, this.#overflow));
    this.#sheets.push(...sheets);
    let rowless = AFTER_ROWS;
    for await (const lines of blocks) {
      await visitAll(lines, (line) => {
        const place = line.row?.index ?? rowless++;
        for (const sheet of sheets) sheet.put(place, line, layout);
      });
    }
  }

  bytes(): AsyncIterable<Uint8Array> {
    const filled = this.#sheets.flatMap((sheet) => sheet.parts(this.#rowsPerSheet));
    return writeWorkbook(filled.length > 0 ? filled : [{ ...UPDATES, blocks: [] }]);
  }
}

/** The rows of one line, which wait outside memory where the host has a place for them. */
interface KeptRows {
  readonly length: number;
  readonly read: () => string;
}

class GatheredSheet {
  readonly #sheet: ChangeSheet;
  readonly #name: string;
  readonly #overflow: Overflow;
  readonly #byPlace = new Map<number, KeptRows>();
  /** Those after the sheet's usual headers. */
  readonly #positions = new Map<string, number>();

  constructor(sheet: ChangeSheet, prefix: string, overflow: Overflow) {
    this.#sheet = sheet;
    this.#name = prefix + sheet.name;
    this.#overflow = overflow;
  }

  put(place: number, line: ReviewLine, layout: Layout): void {
    const rows = this.#sheet.rowsOf(line, layout, this.#positionOf);
    if (rows.length === 0) this.#byPlace.delete(place);
    else
      this.#byPlace.set(place, { length: rows.length, read: this.#overflow.text(packRows(rows)) });
  }

  readonly #positionOf = (header: string): number => {
    const position =
      this.#positions.get(header) ?? this.#sheet.headers.length + this.#positions.size;
    this.#positions.set(header, position);
    return position;
  };

  /** None if it has no rows, and several if they are more than a sheet holds. */
  parts(mostRows: number): SheetToWrite[] {
    const parts: KeptRows[][] = [];
    let room = 0;
    for (const place of Uint32Array.from(this.#byPlace.keys()).sort()) {
      const kept = this.#byPlace.get(place) as KeptRows;
      if (kept.length > room) {
        parts.push([]);
        room = mostRows;
      }
      parts.at(-1)?.push(kept);
      room -= kept.length;
    }
    return parts.map((part, at) => ({
      name: at === 0 ? this.#name : `${this.#name} ${at + 1}`,
      headers: [...this.#sheet.headers, ...this.#positions.keys()],
      blocks: inBlocks(rowsIn(part), ROWS_PER_BLOCK),
    }));
  }
}

function* rowsIn(part: readonly KeptRows[]): Generator<readonly Cell[]> {
  for (const { read } of part) yield* unpackRows(read());
}

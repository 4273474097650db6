import { yieldToEventLoop } from '../event-loop.ts';
import type { Cell } from '../source/cell.ts';
import { cellText } from '../values/cell-text.ts';
import { exactDigits } from '../values/numbers/decimal-text.ts';
import { csvText, isTooLongForExcel, wrapped } from './csv-text.ts';

export type CellBlocks = AsyncIterable<readonly (readonly Cell[])[]>;

/** Without it, Excel reads the file in the computer's own code page. */
export const BYTE_ORDER_MARK = '\ufeff';
const LINE_END = '\r\n';
/** Whichever is this file's delimiter, a reader that has to find it may try the others. */
const NEEDS_QUOTES = /[",;\t|\r\n]|^\s|\s$/;

/** A cell as a CSV file holds it, and as a load then finds it there. */
export function asWritten(cell: Cell): string | null {
  if (cell === null || cell === '') return null;
  if (typeof cell === 'number') {
    const digits = exactDigits(cell);
    return isTooLongForExcel(digits) ? wrapped(digits) : digits;
  }
  if (cell instanceof Date) return cellText(cell).replace('T', ' ');
  return typeof cell === 'boolean' ? String(cell) : csvText(withoutZero(cellText(cell)));
}

/** A zero byte marks a text file as damaged. A table's export keeps the true value in its hidden cell. */
function withoutZero(text: string): string {
  return text.replaceAll('\0', '␀');
}

/** Lines of delimited text. Their cells are written as they stand, so give them `asWritten`. */
export function csvLines(rows: readonly (readonly Cell[])[], delimiter = ','): string {
  const field = (cell: Cell): string => {
    const text = cellText(cell);
    const isQuoted = NEEDS_QUOTES.test(text) || text.includes(delimiter);
    return isQuoted ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((cells) => cells.map(field).join(delimiter) + LINE_END).join('');
}

/**
 * A CSV file in UTF-8.
 *
 * @param blocks Rows whose cells have been through `asWritten`, as those of an `ExportSheet` that
 * was opened with it have. The headers are given plain.
 */
export async function* writeCsv(
  headers: readonly string[],
  blocks: CellBlocks,
): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  yield encoder.encode(BYTE_ORDER_MARK + csvLines([headers.map(asWritten)]));
  for await (const rows of blocks) {
    yield encoder.encode(csvLines(rows));
    await yieldToEventLoop();
  }
}

// A load looks for totals, footers and repeated headers, and drops blank rows. A record can look
// like any of them, so the load's own search is run on the rows before they are written.
import { Refusal } from '../../refusal.ts';
import { isBlank, type Cell } from '../../source/cell.ts';
import type { ReadRow } from '../../source/read-source.ts';
import { recordsOf } from '../../source/records/records.ts';
import type { LeftOutRow } from '../../source/source.ts';
import { count, figure, quote } from '../../wording.ts';
import type { CellBlocks } from '../csv.ts';
import type { MappedRows } from './mapped-rows.ts';

/** Where a load will look for the rows. */
export interface RowsPlace {
  readonly name: string;
  readonly headerRow: number;
  readonly lastRow?: number;
  /** Present when they are read as this Excel table. */
  readonly table?: string;
}

/** Fills the rows that a negative `lastRow` leaves out. */
const FOOTER = 'End of the records';

/** Gives the rows in a form in which a load finds each of them, and nothing else. */
export async function withEveryRowFound(
  rows: MappedRows,
  place: RowsPlace,
): Promise<() => CellBlocks> {
  const { name, headerRow, lastRow, table } = place;
  const { headers } = rows.writer;
  if (lastRow !== undefined && lastRow > 0 && headerRow + rows.total > lastRow) {
    throw new Refusal(
      'MAPPING',
      `The mapping's lastRow is ${lastRow}, so a load would leave out some of the ${count(rows.total, 'record')}. Take "lastRow" out, or set it to -1.`,
    );
  }
  /** By row number. */
  const stated = new Set<number>();

  async function* blocks(): AsyncGenerator<(readonly Cell[])[]> {
    let number = headerRow;
    for await (const block of rows.blocks()) {
      yield block.map((cells) =>
        stated.has(++number) || cells.every(isBlank) ? rows.writer.stated(cells) : cells,
      );
    }
    const footer = headers.map((_, at) => (at === 0 ? FOOTER : null));
    yield Array.from({ length: -Math.min(lastRow ?? 0, -1) - 1 }, () => footer);
  }

  async function* numbered(): AsyncGenerator<ReadRow[]> {
    let index = 0;
    for await (const block of blocks()) {
      yield block.map((cells) => ({ cells, index: index++, number: headerRow + index }));
    }
  }

  async function misread(): Promise<number[]> {
    const numbers: number[] = [];
    const last = headerRow + rows.total;
    const source = recordsOf(
      { name, headers, layout: { headerRow, table }, rows: numbered },
      lastRow,
    );
    // No footer is looked for above a last row that is sure to be a record.
    const onLeftOut = ({ number, reason }: LeftOutRow): void => {
      if (number === last || reason === 'heading') numbers.push(number);
    };
    for await (const block of source.rows(onLeftOut)) {
      for (const { number, malformed } of block) if (malformed) numbers.push(number);
    }
    return numbers;
  }

  // Stating one row changes the sums that others are compared with.
  for (
    let found = rows.total > 0 ? await misread() : [];
    found.length > 0;
    found = await misread()
  ) {
    const stuck = found.find((number) => stated.has(number));
    if (stuck !== undefined) {
      throw new Refusal(
        'MAPPING',
        `A load would take row ${figure(stuck)} of ${quote(name)} for a total or a footer. Map a column that tells the records apart, such as their id.`,
      );
    }
    for (const number of found) stated.add(number);
  }
  return blocks;
}

import { Refusal } from '../../refusal.ts';
import { isGuid } from '../../values/guid.ts';
import { count, quote } from '../../wording.ts';
import type { ReadRow, ReadSource } from '../read-source.ts';
import type { LeftOutRow } from '../source.ts';
import { findFooter, type Footer } from './find-footer.ts';

type Reason = LeftOutRow['reason'];

/** A way to tell where the records end, in rows that come as a stream. */
export interface DataEnd {
  /** Starts a pass. Given the rows that wait and those that have come since, says how many wait on. */
  holder(): (rows: readonly ReadRow[]) => number;
  /** For a row that has not had to wait. */
  reasonFor(row: ReadRow): Reason | undefined;
  /** Given the rows that still wait at the end, the same with what is now known of them. */
  settle(tail: readonly ReadRow[]): Promise<readonly ReadRow[]> | readonly ReadRow[];
}

/** Room for a long footer, and for the records that it is compared with. */
const TAIL = { rows: 100, characters: 2_000_000, perCell: 16 };

function sizeOf({ cells }: ReadRow): number {
  let size = cells.length * TAIL.perCell;
  for (const cell of cells) if (typeof cell === 'string') size += cell.length;
  return size;
}

function leftOut(row: ReadRow, reason: Reason | undefined): ReadRow {
  return reason ? { ...row, hints: { ...row.hints, leftOut: reason } } : row;
}

/** Failed rows have no footer. */
export const STATED_END: DataEnd = {
  holder: () => () => 0,
  reasonFor: () => undefined,
  settle: () => [],
};

/** Every row of an export is a record, but for a sum that someone has put under a column. */
export const EXPORT_END: DataEnd = {
  ...STATED_END,
  reasonFor: ({ hints, cells }) =>
    hints?.hasTotalFormula && !cells.some((cell) => typeof cell === 'string' && isGuid(cell))
      ? 'footer'
      : undefined,
};

export function foundEnd(source: ReadSource): DataEnd {
  // Kept, since finding it can take a pass of its own.
  let footer: Footer | undefined;
  return {
    holder() {
      const sizes: number[] = [];
      let total = 0;
      return (rows) => {
        for (const row of rows.slice(sizes.length)) {
          const size = sizeOf(row);
          total += size;
          sizes.push(size);
          while (sizes.length > TAIL.rows || total - (sizes[0] ?? 0) >= TAIL.characters) {
            total -= sizes.shift() ?? 0;
          }
        }
        return sizes.length;
      };
    },
    reasonFor: () => undefined,
    async settle(tail) {
      const found = (footer ??= await findFooter(source, tail));
      const start = Math.min(...found.keys());
      // A band within a footer is one of its notices.
      const reasonFor = ({ number, hints }: ReadRow): Reason | undefined =>
        found.get(number) ??
        (hints?.leftOut === 'heading' && number > start ? 'footer' : undefined);
      return tail.map((row) => leftOut(row, reasonFor(row)));
    },
  };
}

/** The end that `lastRow` names. */
export function givenEnd({ name, layout }: ReadSource, lastRow: number): DataEnd {
  const { headerRow = 0 } = layout;
  const refusal = (fault: string): Refusal =>
    new Refusal('SOURCE', `${quote(name)} would have no records: ${fault}, or leave it out.`);
  if (lastRow > 0 && lastRow <= headerRow) {
    throw refusal(
      `lastRow is ${lastRow}, and the header is in row ${headerRow}. Set lastRow to a row below the header`,
    );
  }

  const isInside = ({ hints }: ReadRow): boolean => hints?.leftOut !== 'belowTable';
  const endOf = (rows: readonly ReadRow[]): number =>
    lastRow > 0 ? lastRow : (rows.findLast(isInside)?.number ?? Infinity) + lastRow + 1;
  const beyond = (row: ReadRow, end: number): Reason | undefined =>
    row.number > end && isInside(row) ? 'lastRow' : undefined;
  return {
    holder: () => (rows) => {
      const end = endOf(rows);
      if (lastRow > 0 && (rows.at(-1)?.number ?? 0) > end + TAIL.rows) return 0;
      return (
        rows.length -
        Math.max(
          0,
          rows.findLastIndex(({ number }) => number <= end),
        )
      );
    },
    reasonFor: (row) => (lastRow > 0 ? beyond(row, lastRow) : undefined),
    settle(tail) {
      const end = endOf(tail);
      if (end <= headerRow) {
        throw refusal(
          `lastRow is ${lastRow}, which leaves out the last ${count(-lastRow - 1, 'row')}, and the header is in row ${headerRow}. Set lastRow nearer to -1`,
        );
      }
      const last = tail.findLast(({ number }) => number <= end);
      return tail.map((row) =>
        row === last
          ? { ...row, hints: { ...row.hints, isNamedLast: true } }
          : leftOut(row, beyond(row, end)),
      );
    },
  };
}

import { type Cell, isBlank } from './cell.ts';
import { fitCells } from './grid.ts';

/** More columns in a row than this, with no header and no value, are not read. */
const LONGEST_GAP = 50;

/** Which columns hold a value. They count from 1. */
export class UsedColumns {
  readonly #used = new Set<number>();

  /** A mapping may read a column by its place, as `col_70`, in a file that leaves it empty. */
  constructor(expectedHeaders: readonly string[] = []) {
    for (const header of expectedHeaders) {
      const column = /^col_(\d+)$/.exec(header)?.[1];
      if (column !== undefined) this.#used.add(Number(column));
    }
  }

  see(cells: readonly Cell[]): void {
    for (let at = 0; at < cells.length; at++) {
      if (!isBlank(cells[at] ?? null)) this.#used.add(at + 1);
    }
  }

  /** All up to `width` but the long gaps, so that one stray cell does not widen every row. */
  kept(width: number): number[] {
    const columns: number[] = [];
    let gapStart = 1;
    for (let column = 1; column <= width + 1; column++) {
      if (column <= width && !this.#used.has(column)) continue;
      const from = column - gapStart > LONGEST_GAP ? column : gapStart;
      for (let kept = from; kept <= Math.min(column, width); kept++) columns.push(kept);
      gapStart = column + 1;
    }
    return columns;
  }
}

/** Takes the cells of the given columns, which are in order, from a row. */
export function cellPicker(
  columns: readonly number[],
): (cells: readonly Cell[]) => readonly Cell[] {
  const [first = 1] = columns;
  return columns.at(-1) === first + columns.length - 1
    ? (cells) => fitCells(cells, first - 1, columns.length)
    : (cells) => columns.map((column) => cells[column - 1] ?? null);
}

import { LARGEST_BLOCK, storedSize } from './blocks.ts';
import { isBlank, type Cell } from './cell.ts';
import type { ReadRow } from './read-source.ts';

/** A row as the file has it, from its first column on. Blank rows are never reported. */
export interface GridRow {
  /** The row that Excel shows. */
  readonly number: number;
  readonly cells: readonly Cell[];
  readonly hidden?: boolean;
  /** Present if merged cells reach into it. Columns count from 1. */
  readonly merged?: {
    /** With the values that are merged down from rows above. */
    readonly cells: readonly Cell[];
    /** The columns of those values. */
    readonly inherited: readonly number[];
    /** The merges that start in it and span columns. */
    readonly across: readonly { readonly left: number; readonly right: number }[];
  };
}

/** A row whose cells stand under the headers, before blank rows are dropped. */
export type FittedRow = Omit<ReadRow, 'index'>;

/** Enough to find a header under a long preamble, and to judge it by the rows below. */
const SAMPLE_ROWS = 200;
/** However large they are: a title, a header, and rows to judge them by. */
const FEWEST_SAMPLED = 5;
const BLOCK_CELLS = 100_000;

/** The first rows. With `from`, the rows from there on, after the very first. */
export async function sampleRows<Row extends GridRow>(
  blocks: AsyncIterable<readonly Row[]>,
  from = 1,
): Promise<Row[]> {
  const sample: Row[] = [];
  let size = 0;
  for await (const block of blocks) {
    for (const row of block) {
      if (row.number < from && sample.length > 0) continue;
      size += storedSize(row);
      if (sample.push(row) >= (size < LARGEST_BLOCK ? SAMPLE_ROWS : FEWEST_SAMPLED)) return sample;
    }
  }
  return sample;
}

/** Exactly `width` cells, from the given index on. */
export function fitCells(cells: readonly Cell[], start: number, width: number): readonly Cell[] {
  if (start === 0 && cells.length === width) return cells;
  const fitted = cells.slice(start, start + width);
  while (fitted.length < width) fitted.push(null);
  return fitted;
}

/** Numbers the rows that `fit` keeps. Blocks are cut by cells, since fitting may widen each row. */
export async function* keepRows<Row>(
  blocks: AsyncIterable<readonly Row[]>,
  fit: (row: Row) => FittedRow | undefined,
): AsyncGenerator<ReadRow[]> {
  let index = 0;
  for await (const block of blocks) {
    let kept: ReadRow[] = [];
    for (const row of block) {
      const fitted = fit(row);
      if (!fitted || (fitted.malformed === undefined && fitted.cells.every(isBlank))) continue;
      // Rows are held to find a footer. Had they come from a literal with fields, V8 would put all
      // later ones among its long-lived objects, and reading would take a quarter longer.
      kept.push(Object.assign({}, { index: index++ }, fitted));
      if (kept.length * fitted.cells.length < BLOCK_CELLS) continue;
      yield kept;
      kept = [];
    }
    if (kept.length > 0) yield kept;
  }
}

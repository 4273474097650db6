import { inBlocks } from '../size.ts';
import {
  ERROR_HEADER,
  FAILED_ROWS_SHEET,
  HOLD_NOTICE,
  MARK_SHEET,
  RECORD_ID_HEADER,
  serialiseMark,
} from './failed-rows-mark.ts';
import { fitCells } from './grid.ts';
import { findHeader } from './headers.ts';
import { cellSizedPieces, LONGEST_CELL, type Cell } from './cell.ts';
import type { FailedRowsMark } from './source.ts';
import { writeWorkbook } from './workbook/workbook-writer.ts';

const ROWS_PER_BLOCK = 200;

export interface FailedRow {
  readonly cells: readonly Cell[];
  readonly reason: string;
  /** The row then fails again until its reason is cleared. */
  readonly malformed?: boolean;
  /** The record that was created for the row, though not completed. */
  readonly recordId?: string;
}

export interface FailedRows extends FailedRowsMark {
  readonly table?: string;
  readonly headers: readonly string[];
  readonly rows: readonly FailedRow[];
}

/** The rows with their reasons, each made when it is asked for. */
function explainedRows({ headers, rows }: FailedRows): {
  headers: string[];
  rows: Iterable<Cell[]>;
} {
  // Without dvload's own column of that name, the source's would be taken for it.
  const hasIds =
    rows.some(({ recordId }) => recordId !== undefined) ||
    findHeader(headers, RECORD_ID_HEADER).kind !== 'missing';
  function* explained(): Generator<Cell[]> {
    for (const row of rows) {
      const id = hasIds ? [row.recordId ?? null] : [];
      yield [...fitCells(row.cells, 0, headers.length), explain(row), ...id];
    }
  }
  return {
    headers: [...headers, ERROR_HEADER, ...(hasIds ? [RECORD_ID_HEADER] : [])],
    rows: explained(),
  };
}

/**
 * The same for a sheet among the user's own. A mark sheet would claim their whole workbook, so the
 * mark is the header of a last, empty column.
 */
export function failedRowsSheet(input: FailedRows): Cell[][] {
  const whole = `${MARK_SHEET} ${serialiseMark(input)}`;
  const origin = input.origin && { ...input.origin, mapping: undefined };
  const mark =
    whole.length <= LONGEST_CELL ? whole : `${MARK_SHEET} ${serialiseMark({ ...input, origin })}`;
  const { headers, rows } = explainedRows(input);
  return [[...headers, mark], ...Array.from(rows, (row) => [...row, null])];
}

/** A workbook of the rows that failed and why, which loads again with the same mapping. */
export function writeFailedRows(input: FailedRows): AsyncIterable<Uint8Array> {
  const { headers, rows } = explainedRows(input);
  const pieces = cellSizedPieces(serialiseMark(input));
  return writeWorkbook([
    {
      name: FAILED_ROWS_SHEET,
      table: input.table ?? 'FailedRows',
      headers,
      blocks: inBlocks(rows, ROWS_PER_BLOCK),
    },
    {
      name: MARK_SHEET,
      hidden: true,
      headers: ['Written by dvload, to read these rows as it read their source', 'Piece'],
      blocks: [pieces.map((piece, index) => [piece, index + 1])],
    },
  ]);
}

function explain({ reason, malformed }: FailedRow): string {
  return malformed && !reason.includes(HOLD_NOTICE) ? `${reason} ${HOLD_NOTICE}` : reason;
}

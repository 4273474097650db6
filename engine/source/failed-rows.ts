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
import type { Cell } from './cell.ts';
import type { FailedRowsMark } from './source.ts';
import { writeWorkbook } from './workbook/workbook-writer.ts';

const LONGEST_CELL = 32_767;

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

/** The headers, and then the rows with their reasons. */
function explainedRows({ headers, rows }: FailedRows): [string[], ...Cell[][]] {
  // Without dvload's own column of that name, the source's would be taken for it.
  const hasIds =
    rows.some(({ recordId }) => recordId !== undefined) ||
    findHeader(headers, RECORD_ID_HEADER).kind !== 'missing';
  return [
    [...headers, ERROR_HEADER, ...(hasIds ? [RECORD_ID_HEADER] : [])],
    ...rows.map((row) => [
      ...fitCells(row.cells, 0, headers.length),
      explain(row),
      ...(hasIds ? [row.recordId ?? null] : []),
    ]),
  ];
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
  return explainedRows(input).map((row, at) => [...row, at === 0 ? mark : null]);
}

/** A workbook of the rows that failed and why, which loads again with the same mapping. */
export function writeFailedRows(input: FailedRows): AsyncIterable<Uint8Array> {
  const [headers, ...rows] = explainedRows(input);
  // Short enough to fit a cell even if every character is escaped.
  const pieces = serialiseMark(input).match(/.{1,4000}/gsu) ?? [];
  return writeWorkbook([
    {
      name: FAILED_ROWS_SHEET,
      table: input.table ?? 'FailedRows',
      headers,
      blocks: [rows],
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

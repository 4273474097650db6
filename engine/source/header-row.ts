import {
  headerCells,
  isUnderFacts,
  isUnderGroupLabels,
  isUnderShortTitle,
} from './above-header.ts';
import { ERROR_HEADER } from './failed-rows-mark.ts';
import type { GridRow } from './grid.ts';
import { findHeader, headerKey, headerText } from './headers.ts';
import { type Cell, isBlank } from './cell.ts';
import type { SourceRequest } from './source.ts';

/** The most rows with values that can be taken for a title, with no mapping to go by. */
const LONGEST_TITLE = 20;
/** Digits with the signs that numbers and dates are written with. */
const FIGURE = /^[\s\p{Sc}+(-]*\d[\d\s\p{Sc}.,:/'%)-]*$/u;
const UNDER_WIDE_ROWS = [isUnderGroupLabels, isUnderShortTitle, isUnderFacts];

/**
 * The header's row number, given a sheet's or a text's first rows that hold values. There must be
 * at least one.
 */
export function findHeaderRow(sample: readonly GridRow[], request: SourceRequest): number {
  const [first] = sample;
  // Failed rows start with their header, whatever stood above it in the mapping's own source.
  if (first?.cells.includes(ERROR_HEADER)) return first.number;
  if (request.headerRow !== undefined) return request.headerRow;

  const belowTitle = firstBelowTitle(sample);
  const held = sample.map((_, index) => countHeld(sample, index, request.expectedHeaders));
  const most = Math.max(0, ...held);
  // A title or a group label may repeat a mapped header, and so hold as many as the header does.
  const isAsGood = belowTitle !== undefined && held[sample.indexOf(belowTitle)] === most;
  return (isAsGood ? belowTitle : sample[held.indexOf(most)])?.number ?? 1;
}

/** The row to sample from. The one above the header may name some of its columns. */
export function sampleStart({ headerRow = 1 }: SourceRequest): number {
  return headerRow - 1;
}

/** How many of the expected headers a row holds. A blank's `col_3` is no evidence. */
export function countHeld(
  sample: readonly GridRow[],
  index: number,
  expected: readonly string[] = [],
): number {
  if (expected.length === 0) return 0;
  const cells = index <= LONGEST_TITLE ? headerCells(sample, index) : (sample[index]?.cells ?? []);
  const headers = cells.filter((cell) => !isBlank(cell)).map((cell) => headerText(cell, 0));
  const keys = new Set(headers.map(headerKey));
  const isNumbered = (header: string): boolean =>
    header.endsWith(')') && findHeader(headers, header).kind === 'found';
  return expected.filter((header) => keys.has(headerKey(header)) || isNumbered(header)).length;
}

/** The names of the given columns, which count from 1. */
export function headerNames(
  sample: readonly GridRow[],
  headerRow: number,
  columns: readonly number[],
  expected: readonly string[] = [],
): string[] {
  const index = sample.findIndex(({ number }) => number === headerRow);
  const [own, cells] = [sample[index]?.cells ?? [], headerCells(sample, index)];
  // A mapping may know a column by its place, though the row above has a name for it.
  return columns.map((column) =>
    headerText((expected.includes(`col_${column}`) ? own : cells)[column - 1] ?? null, column),
  );
}

/** The first row, unless a later one looks like a header and all above it like a title. */
function firstBelowTitle(sample: readonly GridRow[]): GridRow | undefined {
  const values = sample.map(({ cells }) => cells.filter((cell) => !isBlank(cell)));
  const lastGap = sample.findLastIndex((row, at) => row.number > (sample[at - 1]?.number ?? 0) + 1);
  // The notices below a short table must not outvote its rows.
  const hasNotices = lastGap > 1 && values.slice(lastGap).every(({ length }) => length === 1);
  let header = sample[0];
  let widestAbove = 0;
  for (const [index, row] of sample.slice(0, LONGEST_TITLE + 1).entries()) {
    const own = values[index] ?? [];
    const previous = sample[index - 1];
    if (previous && own.length > widestAbove) {
      const afterGap = row.number > previous.number + 1;
      const standsOut = widestAbove === 1 || own.length > 2 * widestAbove;
      const below = values.slice(index + 1, hasNotices ? lastGap : undefined);
      const wider = below.filter(({ length }) => length > widestAbove).length;
      // Rows as narrow as those above would make this one a data row with a note beside it.
      const startsTable = below.length === 0 ? afterGap : wider * 2 >= below.length;
      // Years and months head columns too, but they are believed only on both signs together.
      const labels =
        (afterGap || standsOut) && (afterGap && standsOut ? isLabel(own[0]) : own.every(isLabel));
      if (labels && startsTable && !lacksOnlyCorner(previous, row)) header = row;
    }
    if (UNDER_WIDE_ROWS.some((isUnder) => isUnder(sample, index))) header = row;
    widestAbove = Math.max(widestAbove, own.length);
  }
  return header;
}

function isLabel(cell: Cell | undefined): boolean {
  return typeof cell === 'string' && !FIGURE.test(cell);
}

/** A header whose first cell is empty, over a column of row names, is no title. */
function lacksOnlyCorner(above: GridRow, row: GridRow): boolean {
  if (row.number !== above.number + 1) return false;
  const corner = row.cells.findIndex((cell) => !isBlank(cell));
  return row.cells.every(
    (cell, index) => isBlank(above.cells[index] ?? null) === (index === corner || isBlank(cell)),
  );
}

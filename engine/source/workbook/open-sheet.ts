import { isBlank } from '../cell.ts';
import { type FittedRow, type GridRow, keepRows, sampleRows } from '../grid.ts';
import { findHeaderRow, headerNames, sampleStart } from '../header-row.ts';
import { cellPicker } from '../kept-columns.ts';
import type { ReadSource, RowHints } from '../read-source.ts';
import type { SourceRequest } from '../source.ts';
import { withMerges } from './merges.ts';
import { outlineSheet } from './sheet-outline.ts';
import { sheetRows } from './sheet-rows.ts';
import type { Sheet, Table, Workbook } from './workbook-structure.ts';

export interface SampledSheet {
  readonly sheet: Sheet;
  readonly sample: readonly GridRow[];
}

/** @param refuseEmpty Makes the error for a sheet with nothing below this header row, if that is one. */
export async function openSheet(
  workbook: Workbook,
  { sheet, sample: opening }: SampledSheet,
  request: SourceRequest,
  refuseEmpty?: (headerRow: number) => Error,
): Promise<ReadSource> {
  const { expectedHeaders } = request;
  const outline = await outlineSheet(workbook, sheet, opening, expectedHeaders);
  const { columns, merges, totalFormulas } = outline;
  const blocks = (from?: number): AsyncIterable<readonly GridRow[]> =>
    withMerges(sheetRows(workbook, sheet), merges, from);
  const sample = merges.length > 0 ? await sampleRows(blocks(), sampleStart(request)) : opening;

  const headerRow = findHeaderRow(sample, request);
  if (refuseEmpty && !sample.some(({ number }) => number > headerRow)) throw refuseEmpty(headerRow);
  const headers = headerNames(sample, headerRow, columns, expectedHeaders);
  const named = columns.filter((column, at) => headers[at] !== `col_${column}`);
  const tables = workbook.tables.filter((table) => table.sheet === sheet && table.totalsRows > 0);
  const pick = cellPicker(columns);

  function hintsFor(row: GridRow, isBand: BandTest): RowHints | undefined {
    if (tables.some((table) => isTotalsRow(row, table))) return { leftOut: 'footer' };
    if (isBand(row)) return { leftOut: 'heading' };
    const hasTotalFormula = totalFormulas.has(row.number);
    const inherited = row.merged?.inherited.map((column) => columns.indexOf(column));
    return hasTotalFormula || inherited?.length ? { hasTotalFormula, inherited } : undefined;
  }

  function fit(row: GridRow, isBand: BandTest): FittedRow | undefined {
    const { number, hidden, merged } = row;
    if (number <= headerRow || (merged && row.cells.every(isBlank))) return undefined;
    const hints = hintsFor(row, isBand);
    const cells = pick(merged && !hints?.leftOut ? merged.cells : row.cells);
    return { number, cells, ...(hidden && { hidden }), ...(hints && { hints }) };
  }

  return {
    name: workbook.parts.file.name,
    layout: { sheet: sheet.name, headerRow },
    headers,
    ...(columns.at(-1) !== columns.length && { columnNumbers: columns }),
    rows() {
      const isBand = bandTest(named);
      return keepRows(blocks(headerRow + 1), (row) => fit(row, isBand));
    },
  };
}

type BandTest = (row: GridRow) => boolean;

/**
 * For one pass, row by row. Reports lay out their columns with merges, so one within a header's
 * width is an ordinary cell, and so is one that the records above have too.
 */
function bandTest(namedColumns: readonly number[]): BandTest {
  const ofRecords = new Set<string>();
  return ({ cells, merged }) => {
    if (!merged?.across.length) return false;
    if (cells.filter((cell) => !isBlank(cell)).length > 1) {
      for (const { left, right } of merged.across) ofRecords.add(`${left}:${right}`);
      return false;
    }
    return merged.across.some(
      ({ left, right }) =>
        !isBlank(cells[left - 1] ?? null) &&
        !ofRecords.has(`${left}:${right}`) &&
        namedColumns.filter((column) => column >= left && column <= right).length > 1,
    );
  };
}

function isTotalsRow({ number, cells }: GridRow, { area, totalsRows }: Table): boolean {
  if (number <= area.bottom || number > area.bottom + totalsRows) return false;
  return cells.every((cell, at) => isBlank(cell) || (at >= area.left - 1 && at < area.right));
}

import { type Cell, isBlank } from '../cell.ts';
import { fitCells, type FittedRow, type GridRow, keepRows, sampleRows } from '../grid.ts';
import { headerText } from '../headers.ts';
import type { ReadSource } from '../read-source.ts';
import { sheetRows } from './sheet-rows.ts';
import type { Table, Workbook } from './workbook-structure.ts';

export async function openTable(workbook: Workbook, table: Table): Promise<ReadSource> {
  const { sheet, area, hasHeaderRow } = table;
  const { left, right } = area;
  const width = right - left + 1;
  const sample = hasHeaderRow ? await sampleRows(sheetRows(workbook, sheet), area.top) : [];
  const headerCells: readonly Cell[] =
    sample.find(({ number }) => number === area.top)?.cells.slice(left - 1) ?? table.columnNames;

  const top = area.top + Number(hasHeaderRow);
  const nextTable = Math.min(
    ...workbook.tables
      .filter((other) => other.sheet === sheet && other.area.top > area.bottom)
      .filter((other) => other.area.left <= right && other.area.right >= left)
      .map((other) => other.area.top),
  );

  function fitter(): (row: GridRow) => FittedRow | undefined {
    let directlyBelow = area.bottom + table.totalsRows + 1;
    return ({ number, cells: all, hidden }) => {
      const isBelow = number === directlyBelow && number < nextTable;
      if (number < top || (number > area.bottom && !isBelow)) return undefined;
      const cells = fitCells(all, left - 1, width);
      if (!isBelow) return { number, cells, ...(hidden && { hidden }) };
      if (!cells.every(isBlank)) directlyBelow++;
      return { number, cells, hints: { leftOut: 'belowTable' } };
    };
  }

  return {
    name: workbook.parts.file.name,
    layout: { table: table.name, sheet: sheet.name, ...(hasHeaderRow && { headerRow: area.top }) },
    headers: fitCells(headerCells, 0, width).map((cell, index) => headerText(cell, left + index)),
    // The sheet is read past the table to its end, because only there is its checksum known.
    rows: () => keepRows(sheetRows(workbook, sheet), fitter()),
  };
}

import { findOriginalColumn } from '../../engine/source/own-export.ts';
import type { Place } from '../../ui/workbook.ts';
import { extentOf } from './extent.ts';
import { asText } from './to-excel.ts';
import { writeRows } from './write-rows.ts';

const LAST_COLUMN = 16_384;

/**
 * The sheet's column for each of dvload's own headers: where an earlier run left it, or else a new
 * one beyond everything on the sheet.
 */
export async function ownColumns(
  context: Excel.RequestContext,
  place: Place,
  headerRow: number | undefined,
  headers: readonly string[],
): Promise<number[]> {
  const { sheet, table, left, width } = await extentOf(context, place);
  const used = await extentOf(context, { sheet: place.sheet });
  // An export's results are read again with its rows, so there they push aside what is in the way.
  const isExport = table && findOriginalColumn(table.columnNames);
  const free = isExport ? left + width : Math.max(used.left + used.width, left + width);
  const row = headerRow ? sheet.getRangeByIndexes(headerRow - 1, 0, 1, free).load('values') : null;
  await context.sync();
  const found = headers.map((header) => {
    const inTable = table?.columnNames.indexOf(header) ?? -1;
    if (inTable >= 0) return left + inTable;
    // Those to a table's left are another table's.
    return row?.values[0]?.indexOf(header, table ? left : 0) ?? -1;
  });
  const missing = headers.filter((_, at) => found[at] === -1);
  if (missing.length === 0) return found;

  // As a part of the table they stay with their rows when it is sorted.
  const joinsTable = table && free === left + width;
  if (free + missing.length > LAST_COLUMN || (!joinsTable && headerRow === undefined)) {
    throw new Error(
      "There is no room for the results. Clear the cells to the table's right, or turn on its header row.",
    );
  }
  if (joinsTable)
    for (const header of missing) table.proxy.columns.add(undefined, undefined, header);
  else
    await writeRows(sheet, (headerRow ?? 1) - 1, free, [
      missing.map((header) => ({ value: asText(header) })),
    ]);
  sheet.getRangeByIndexes(0, free, 1, missing.length).format.columnWidth = 110;
  await context.sync();
  return found.map((at, step) => (at >= 0 ? at : free + missing.indexOf(headers[step] as string)));
}

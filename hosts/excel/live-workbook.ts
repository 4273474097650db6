import { MARK_SHEET } from '../../engine/source/failed-rows-mark.ts';
import { LISTS_SHEET } from '../../engine/source/own-export.ts';
import type { OpenWorkbook } from '../../ui/workbook.ts';
import { extentOf } from './extent.ts';
import { copyPlace } from './read-place.ts';
import { noteSheets, UNFINISHED_SHEET } from './note-sheets.ts';
import { inExcel } from './workbook-context.ts';
import { addSheet, writeResults } from './write-place.ts';

type Used = { readonly sheet: Excel.Worksheet; readonly range: Excel.Range };

/** The used range of an empty sheet is its first cell, so a range of one cell is looked into. */
async function heightsOf(
  context: Excel.RequestContext,
  sheets: readonly Excel.Worksheet[],
): Promise<Map<string, number>> {
  const usedOf = (sheet: Excel.Worksheet, names: string): Used => ({
    sheet,
    range: sheet.getUsedRange(true).load(names),
  });
  const used = sheets.map((sheet) => usedOf(sheet, 'rowCount,columnCount'));
  await context.sync();
  const heights = new Map(used.map(({ sheet, range }) => [sheet.name, range.rowCount]));
  const lone = used
    .filter(({ range }) => range.rowCount * range.columnCount === 1)
    .map(({ sheet }) => usedOf(sheet, 'values'));
  await context.sync();
  for (const { sheet, range } of lone) if (range.values[0]?.[0] === '') heights.set(sheet.name, 0);
  return heights;
}

/** The workbook that the pane is open in. */
export const liveWorkbook: OpenWorkbook = {
  list: () =>
    inExcel(async (context) => {
      const ownSheets = [
        MARK_SHEET,
        LISTS_SHEET,
        UNFINISHED_SHEET,
        ...(await noteSheets(context)).keys(),
      ];
      const workbook = context.workbook.load('name');
      const all = workbook.worksheets.load('items/name,items/visibility');
      await context.sync();
      const sheets = all.items.filter(({ name }) => !ownSheets.includes(name));
      const tablesOf = sheets.map((sheet) => ({
        sheet: sheet.name,
        tables: sheet.tables.load('items/name'),
      }));
      const heights = await heightsOf(context, sheets);
      return {
        name: workbook.name,
        sheets: sheets.map(({ name }) => name),
        hiddenSheets: sheets.filter((it) => it.visibility !== 'Visible').map(({ name }) => name),
        heights,
        tables: tablesOf.flatMap(({ sheet, tables }) =>
          tables.items.map(({ name }) => ({ name, sheet })),
        ),
      };
    }),

  selectCell: (place, rowNumber, position) =>
    inExcel(async (context) => {
      const { sheet, table, left } = await extentOf(context, place);
      sheet.activate();
      sheet.getRangeByIndexes(rowNumber - 1, (table ? left : 0) + position, 1, 1).select();
      await context.sync();
    }),

  copy: (place) => copyPlace(place),
  editing: async () => (await import('./sheet-editing.ts')).sheetEditing,
  writeResults,
  addSheet,
};

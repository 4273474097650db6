import { RESULT_HEADERS, type OpenWorkbook, type SheetResult } from '../../ui/workbook.ts';
import { ownColumns } from './own-columns.ts';
import { asText, toExcel } from './to-excel.ts';
import { inExcel, unusedName, usesDate1904 } from './workbook-context.ts';
import { writeRows, type Written } from './write-rows.ts';

const LONGEST_CELL = 32_000;

export const writeResults: OpenWorkbook['writeResults'] = (place, headerRow, results, idHeader) =>
  inExcel(async (context) => {
    const headers = [...RESULT_HEADERS, ...(idHeader ? [idHeader] : [])];
    const columns = await ownColumns(context, place, headerRow, headers);
    const [first, last] = [results[0]?.number ?? 1, results.at(-1)?.number ?? 0];
    const valuesOf = ({ status, id, message = '' }: SheetResult): Written['value'][] => [
      asText(status),
      // An id from an earlier run still names the row's record, and may by now be mapped.
      id ? asText(id) : null,
      asText(message.slice(0, LONGEST_CELL)),
      id && status === 'Created' ? asText(id) : null,
    ];
    const sheet = context.workbook.worksheets.getItem(place.sheet);
    for (const [at, left] of columns.entries()) {
      const rows = Array.from({ length: last - first + 1 }, (): Written[] => [{ value: null }]);
      for (const result of results)
        rows[result.number - first] = [{ value: valuesOf(result)[at] ?? null }];
      await writeRows(sheet, first - 1, left, rows);
    }
  });

export const addSheet: OpenWorkbook['addSheet'] = (wanted, rows) =>
  inExcel(async (context) => {
    const sheets = context.workbook.worksheets.load('items/name');
    const date1904 = await usesDate1904(context);
    const name = unusedName(wanted, sheets.items);
    const sheet = sheets.add(name);
    await writeRows(
      sheet,
      0,
      0,
      rows.map((row) => row.map((cell) => toExcel(cell, date1904))),
    );
    const width = rows[0]?.length ?? 1;
    const header = sheet.getRangeByIndexes(0, 0, 1, width);
    header.format.font.bold = true;
    header.format.columnWidth = 110;
    sheet.getRangeByIndexes(0, width - 1, 1, 1).columnHidden = true;
    sheet.activate();
    await context.sync();
    return name;
  });

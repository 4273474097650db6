import { halve } from '../../engine/collections.ts';
import { RESULT_HEADERS, type OpenWorkbook } from '../../ui/workbook.ts';
import { extentOf, type Extent } from './extent.ts';
import type { ExcelValue } from './rows-xml.ts';
import { asText, toExcel } from './to-excel.ts';
import { inExcel, usesDate1904 } from './workbook-context.ts';

/** Usually well under the 5 MB that Excel on the web takes at once. */
const CELLS_AT_ONCE = 15_000;
const LONGEST_CELL = 32_000;
const LAST_COLUMN = 16_384;

/** `null` leaves a cell as it is. */
interface Written {
  readonly value: ExcelValue | null;
  readonly format?: string;
}

async function writeRows(
  sheet: Excel.Worksheet,
  top: number,
  left: number,
  rows: readonly (readonly Written[])[],
): Promise<void> {
  if (rows.length === 0) return;
  const inHalves = async (): Promise<void> => {
    const [first = [], second = []] = halve(rows);
    await writeRows(sheet, top, left, first);
    await writeRows(sheet, top + first.length, left, second);
  };
  const width = rows[0]?.length ?? 1;
  if (rows.length > 1 && rows.length * width > CELLS_AT_ONCE) return inHalves();
  const range = sheet.getRangeByIndexes(top, left, rows.length, width);
  if (rows[0]?.[0]?.format) range.numberFormat = rows.map((row) => row.map(({ format }) => format));
  range.values = rows.map((row) => row.map(({ value }) => value));
  await sheet.context.sync().catch((error: Error & { code?: string }) => {
    if (rows.length > 1 && error.code === 'RequestPayloadSizeLimitExceeded') return inHalves();
    throw error;
  });
}

function findOwnColumns(headers: readonly unknown[]): number {
  return headers.findIndex((_, at) =>
    RESULT_HEADERS.every((header, step) => headers[at + step] === header),
  );
}

/** Where the results of an earlier run are, or else new columns beyond everything on the sheet. */
async function ownColumns(
  extent: Extent,
  used: Extent,
  headerRow: number | undefined,
): Promise<number> {
  const { sheet, table, left, width } = extent;
  const inTable = findOwnColumns(table?.columnNames ?? []);
  if (inTable >= 0) return left + inTable;
  const free = Math.max(used.left + used.width, left + width);
  if (headerRow !== undefined) {
    const headers = sheet.getRangeByIndexes(headerRow - 1, 0, 1, free).load('values');
    await sheet.context.sync();
    const onSheet = findOwnColumns(headers.values[0] ?? []);
    if (onSheet >= 0) return onSheet;
  }
  // As a part of the table they stay with their rows when it is sorted.
  const joinsTable = table && free === left + width;
  if (free + RESULT_HEADERS.length > LAST_COLUMN || (!joinsTable && headerRow === undefined)) {
    throw new Error(
      "There is no room for the results. Clear the cells to the table's right, or turn on its header row.",
    );
  }
  if (joinsTable)
    for (const header of RESULT_HEADERS) table.proxy.columns.add(undefined, undefined, header);
  else
    await writeRows(sheet, (headerRow ?? 1) - 1, free, [
      RESULT_HEADERS.map((header) => ({ value: asText(header) })),
    ]);
  await sheet.context.sync();
  return free;
}

export const writeResults: OpenWorkbook['writeResults'] = (place, headerRow, results) =>
  inExcel(async (context) => {
    const extent = await extentOf(context, place);
    const left = await ownColumns(
      extent,
      await extentOf(context, { sheet: place.sheet }),
      headerRow,
    );
    const [first, last] = [results[0]?.number ?? 1, results.at(-1)?.number ?? 0];
    const untouched: Written[] = RESULT_HEADERS.map(() => ({ value: null }));
    const rows = Array.from({ length: last - first + 1 }, () => untouched);
    for (const { number, status, id, message = '' } of results) {
      // An id from an earlier run still names the row's record, and may by now be mapped.
      const values = [
        asText(status),
        id ? asText(id) : null,
        asText(message.slice(0, LONGEST_CELL)),
      ];
      rows[number - first] = values.map((value) => ({ value }));
    }
    await writeRows(extent.sheet, first - 1, left, rows);
  });

export const addSheet: OpenWorkbook['addSheet'] = (wanted, rows) =>
  inExcel(async (context) => {
    const sheets = context.workbook.worksheets.load('items/name');
    const date1904 = await usesDate1904(context);
    const taken = sheets.items.map(({ name }) => name.toLowerCase());
    let name = wanted;
    for (let number = 2; taken.includes(name.toLowerCase()); number++) name = `${wanted} ${number}`;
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

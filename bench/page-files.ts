// The files that bench/page.ts loads. Their headers are the display names of the sandbox's Item.
import { writeFile } from 'node:fs/promises';
import exceljs from 'exceljs';
import { otherColumns } from './load/items.ts';

export type Form = 'csv' | 'xlsx';
export type Row = Record<string, string | number | boolean | Date>;

export const CATEGORIES = Array.from({ length: 200 }, (_, at) => `Category ${at}`);
const PRIORITIES = ['Low', 'Normal', 'High'];
/** Every file has the same headers, so that one mapping serves them all. */
const EMPTY_COLUMNS = Object.fromEntries(Object.keys(otherColumns(0)).map((name) => [name, '']));

export function item(at: number): Row {
  return {
    Code: `C-${at}`,
    Name: `Item ${at}`,
    Region: `Region ${at % 40}`,
    Number: at,
    Notes: `Counted on shelf ${at % 997}, and found in good order`,
    Price: (at % 90_000) / 4,
    Active: at % 3 === 0,
    // Category and Day are an alternate key, so no two rows may share both.
    Day: new Date(Date.UTC(2020, 0, 1 + Math.floor(at / CATEGORIES.length))),
    Priority: PRIORITIES[at % PRIORITIES.length] ?? '',
    Category: CATEGORIES[at % CATEGORIES.length] ?? '',
    ...EMPTY_COLUMNS,
  };
}

/**
 * All thirty columns are filled. No two rows share a fault, which makes the most to
 * look up and to group. The first has only one.
 */
export function faultyItem(at: number): Row {
  const faults = { Category: `Unknown ${at}`, Number: at === 0 ? 0 : `about ${at}` };
  return { ...item(at), ...faults, ...otherColumns(at) };
}

export async function writeRows(path: string, form: Form, rows: readonly Row[]): Promise<void> {
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))];
  if (form === 'csv') {
    const field = (cell: Row[string]): string =>
      cell instanceof Date ? cell.toISOString().slice(0, 10) : JSON.stringify(cell);
    return writeFile(path, lines.map((cells) => `${cells.map(field).join(',')}\r\n`).join(''));
  }
  const options = { filename: path, useSharedStrings: true, useStyles: true };
  const book = new exceljs.stream.xlsx.WorkbookWriter(options);
  const sheet = book.addWorksheet('Items');
  for (const cells of lines) sheet.addRow(cells).commit();
  await book.commit();
}

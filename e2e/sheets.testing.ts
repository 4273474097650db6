import { readdir } from 'node:fs/promises';
import exceljs from 'exceljs';

export const formatted = (value, numFmt) => ({ value, numFmt });

/** Saves a mapping and a workbook whose cells may be `formatted`, and runs them. */
export async function loadSheet(w, mapping, rows, ...flags) {
  const book = new exceljs.Workbook();
  const sheet = book.addWorksheet('Rows');
  const headers = Object.keys(rows[0]);
  sheet.addRow(headers);
  for (const [at, row] of rows.entries()) {
    for (const [column, header] of headers.entries()) {
      const given = row[header] === '' ? null : row[header];
      Object.assign(sheet.getCell(at + 2, column + 1), given?.numFmt ? given : { value: given });
    }
  }
  await book.xlsx.writeFile(w.path('rows.xlsx'));
  await w.mapping(mapping);
  return w.run('rows.xlsx', ...flags);
}

export const messagesOf = ({ errors }) => errors.map(({ message }) => message);

/** The latest run's. */
export async function failedRowsFile(w) {
  const names = (await readdir(w.path('logs'))).filter((name) => name.endsWith('.xlsx'));
  return `logs/${names.sort().at(-1)}`;
}

// Files whose rows are few, and long or wide.
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { columnName } from '../../engine/source/workbook/cell-address.ts';
import { lines, MAIN, noise, packed } from '../read-files.ts';

/** A row's cells by their column, counted from 0. Row 0 is the header. */
export type Rows = (row: number) => readonly string[];

const LONG_CELL = 600_000;
const WORDS = Array.from({ length: LONG_CELL / 5 }, (_, at) => noise(at, 0).toString(36))
  .join(' ')
  .slice(0, LONG_CELL);

export function longRows(edition: number): Rows {
  return (row) =>
    row === 0
      ? ['Code', 'Name', 'Text']
      : [`C${row}`, `Item ${row}`, `${edition} ${row} ${WORDS}`.slice(0, LONG_CELL)];
}

export function wideRows(width: number): Rows {
  return (row) => {
    const more = Array.from({ length: width - 2 }, (_, at) =>
      row === 0 ? `Column ${at}` : `v${noise(row, at) % 10_000}`,
    );
    return row === 0 ? ['Code', 'Name', ...more] : [`C${row}`, `Item ${row}`, ...more];
  };
}

/** The second row has a value in XFD, Excel's last column. */
export const strayRows: Rows = (row) => {
  const cells = row === 0 ? ['Code', 'Name'] : [`C${row}`, `Item ${row}`];
  if (row === 1) cells[16_383] = 'x';
  return cells;
};

export function writeCsv(file: string, total: number, rows: Rows): Promise<void> {
  return pipeline(
    lines('', total + 1, (row) => `${rows(row).join()}\r\n`),
    createWriteStream(file),
  );
}

/** Its strings are inline. */
export function writeXlsx(file: string, total: number, rows: Rows): Promise<void> {
  const rowXml = (row: number): string => {
    const cells = rows(row).map(
      (text, at) =>
        `<c r="${columnName(at + 1)}${row + 1}" t="inlineStr"><is><t>${text}</t></is></c>`,
    );
    return `<row r="${row + 1}">${cells.join('')}</row>`;
  };
  const sheet = lines(
    `<worksheet ${MAIN}><sheetData>`,
    total + 1,
    rowXml,
    '</sheetData></worksheet>',
  );
  return pipeline(packed({ 'xl/worksheets/sheet1.xml': sheet }), createWriteStream(file));
}

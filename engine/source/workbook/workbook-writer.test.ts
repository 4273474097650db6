import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import JSZip from 'jszip';
import { at, open, read } from '../source.testing.ts';
import type { Cell } from '../cell.ts';
import { writeWorkbook } from './workbook-writer.ts';

const written = (sheets) =>
  buffer(writeWorkbook(sheets.map(({ rows, ...sheet }) => ({ blocks: [rows], ...sheet }))));

async function partOf(bytes: Uint8Array, path: string): Promise<string> {
  return (await JSZip.loadAsync(bytes)).file(path)!.async('string');
}

const text = fc.oneof(
  fc.string({ unit: 'binary', minLength: 1, maxLength: 8 }),
  fc.string({
    unit: fc.constantFrom(
      ...' \t\r\n\0\x7F<&"=_',
      '_x000D_',
      '_x005F',
      '\uD800',
      '\uFFFF',
      'x0041',
    ),
    minLength: 1,
    maxLength: 5,
  }),
);
const between = (first: string, last: string) =>
  fc.date({ min: at(first), max: at(last), noInvalidDate: true });
const cell: fc.Arbitrary<Cell> = fc.oneof(
  text,
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
  between('0001-01-01T00:00', '9999-12-31T23:59'),
  between('1899-12-28T00:00', '1900-03-03T00:00'),
  fc.constantFrom(null, true, false, { error: '#N/A' }, { error: '#SPILL!' }),
);

test('written cells read back equal', () =>
  fc.assert(
    fc.asyncProperty(
      text,
      fc.array(cell, { minLength: 40, maxLength: 60 }),
      async (name, cells) => {
        const headers = ['Id', `A${name}`];
        const rows = cells.map((value, id) => [id, value]);
        const bytes = await written([{ name: 'Data', table: 'Data', headers, rows }]);
        assert.deepEqual((await read(bytes)).grid, [headers, ...rows]);
      },
    ),
    { seed: 1, numRuns: 30 },
  ));

test('no text becomes a formula or a link', async () => {
  const rows = ['=1+1', '+1', '-1', '@SUM(A1)', '=HYPERLINK("x")', '#N/A'].map((value) => [value]);
  const bytes = await written([{ name: 'Data', table: 'Data', headers: ['=A2'], rows }]);
  assert.doesNotMatch(await partOf(bytes, 'xl/worksheets/sheet1.xml'), /<f[ >/]|hyperlink/);
  assert.deepEqual((await read(bytes)).grid, [['=A2'], ...rows]);
});

test('a line break is plain in a cell, and escaped in the name of its table column', async () => {
  const bytes = await written([{ name: 'Data', table: 'Data', headers: ['a\nb'], rows: [] }]);
  assert.match(await partOf(bytes, 'xl/worksheets/sheet1.xml'), />a\nb</);
  assert.match(await partOf(bytes, 'xl/tables/table1.xml'), /name="a_x000A_b"/);
});

test('names that Excel would reject are replaced', async () => {
  const sheet = { headers: ['A'], rows: [[1]] };
  const bytes = await written([
    { ...sheet, name: 'Q1/Q2', table: 'My table' },
    { ...sheet, name: 'q1?q2', table: 'AB12' },
    { ...sheet, name: 'History', table: 'Orders' },
  ]);
  assert.deepEqual((await open(bytes)).tables, [
    { name: 'Rows', sheet: 'Q1 Q2' },
    { name: 'Rows_2', sheet: 'q1 q2_2' },
    { name: 'Orders', sheet: 'History_2' },
  ]);
});

test('headers that no table can have are kept, in a plain range', async () => {
  const sheet = { name: 'Data', table: 'Data', headers: ['Id', 'ID'], rows: [[1, 2]] };
  const { layout, grid } = await read(await written([sheet]));
  assert.deepEqual([layout.table, grid], [undefined, [sheet.headers, ...sheet.rows]]);
});
